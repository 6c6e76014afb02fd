import { beforeAll, expect, test } from 'vitest';
import { configMap, IMAGE } from '../cluster/support/pods.ts';
import { accessIn, alarmsIn, guest, podOf, scene } from './support/scene.ts';

const here = scene('runtime');
const tree = (mount) => ({ hostPath: { path: '/srv/tree' }, mount: { readOnly: true, ...mount } });
let outcomes, report;

beforeAll(async () => {
  await guest(`mkdir -p /srv/tree/below /srv/frozen; mount -t tmpfs -o ro none /srv/frozen; chcon -R -t container_file_t /srv/tree
    mount -t tmpfs -o context=system_u:object_r:container_file_t:s0 none /srv/tree/below`);
  const healthy = {
    scratch: { emptyDir: {} },
    conf: { configMap: { name: 'conf' } },
    tree: tree({ recursiveReadOnly: 'IfPossible' }),
    inner: { emptyDir: {}, mount: { mountPath: '/m/tree/made/here' } },
  };
  outcomes = await here.space.start(
    configMap('conf'),
    podOf('crun', healthy, { securityContext: { runAsUser: 1000, runAsGroup: 1000 } }),
    podOf('nested', {
      tree: { ...tree({}), hostPath: { path: '/srv/frozen' } },
      inner: { emptyDir: {}, mount: { mountPath: '/m/tree/no/such' } },
    }),
    podOf('onto-file', { data: { emptyDir: {}, mount: { mountPath: '/etc/passwd' } } }),
    podOf('recursive', { tree: tree({ recursiveReadOnly: 'Enabled' }) }),
    podOf('image', { data: { image: { reference: IMAGE, pullPolicy: 'Never' } } }),
  );
  report = await here.explain(...Object.keys(outcomes));
});

test('a container of crun is found in cgroup v2, and its access is what the kernel gives', async () => {
  expect(await guest('stat -fc %T /sys/fs/cgroup')).toBe('cgroup2fs\n');
  expect(accessIn(report, 'crun')).toMatchObject(await here.truthIn('crun'));
  expect(report.mounts.filter(({ pod }) => pod === 'crun').map(({ basis }) => basis)).toEqual(
    Array(4).fill('observed'),
  );
});

test('crun creates a mount point inside a read-only mount, which runc would not', async () => {
  expect(outcomes.crun).toBe('runs');
  expect(await guest('ls /srv/tree/made')).toBe('here\n');
});

test("crun's refusals are read as runc's are", () => {
  expect(alarmsIn(report, 'nested')).toEqual(['nested-mount-blocked error /m/tree/no/such: blocked by /m/tree']);
  expect(report.findings.find(({ rule }) => rule === 'nested-mount-blocked').notes.join()).toContain(
    'the runtime stops',
  );
  expect(alarmsIn(report, 'onto-file')).toEqual(['mount-failed error /etc/passwd: not mounted']);
});

test('a mount that falls back from recursive read-only has a writable mount beneath it', async () => {
  expect(await here.space.exec('crun', 'touch /m/tree/below/new')).toBe('');
  expect(alarmsIn(report, 'crun')).toContainEqual(
    expect.stringMatching(/^(unsupported-feature|writable-submount) warning \/m\/tree/),
  );
});

test('what this containerd lacks stops the pod, and is named', () => {
  expect(outcomes).toMatchObject({ recursive: 'never starts', image: 'never starts' });
  expect(alarmsIn(report, 'recursive')).toContain('unsupported-feature error /m/tree: refused');
  expect(alarmsIn(report, 'image')).toEqual([
    expect.stringMatching(/^unsupported-feature error \/m\/data: not in containerd 1\.7/),
  ]);
});
