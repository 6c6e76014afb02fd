import { beforeAll, expect, test } from 'vitest';
import { configMap, IMAGE } from '../cluster/support/pods.ts';
import { accessIn, alarmsIn, guest, podOf, scene } from './support/scene.ts';

const here = scene('runtime');
const tree = (mount) => ({ hostPath: { path: '/srv/tree' }, mount: { readOnly: true, ...mount } });
const image = { reference: IMAGE, pullPolicy: 'Never' };
let outcomes, report;

beforeAll(async () => {
  await guest(`mkdir -p /srv/tree/below; chcon -R -t container_file_t /srv/tree
    mount -t tmpfs -o context=system_u:object_r:container_file_t:s0 none /srv/tree/below`);
  const healthy = {
    scratch: { emptyDir: {} },
    conf: { configMap: { name: 'conf' } },
    tree: tree({}),
    inner: { emptyDir: {}, mount: { mountPath: '/m/tree/made/here' } },
  };
  outcomes = await here.space.start(
    configMap('conf'),
    podOf('crun', healthy, { securityContext: { runAsUser: 1000, runAsGroup: 1000 } }),
    podOf('nested', {
      tree: tree({ recursiveReadOnly: 'Enabled' }),
      inner: { emptyDir: {}, mount: { mountPath: '/m/tree/no/such' } },
    }),
    podOf('onto-file', { data: { emptyDir: {}, mount: { mountPath: '/etc/passwd' } } }),
    podOf('recursive', {
      required: tree({ recursiveReadOnly: 'Enabled' }),
      wished: tree({ recursiveReadOnly: 'IfPossible' }),
    }),
    podOf('image', { data: { image }, part: { image, mount: { subPath: 'bin' } } }),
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

test('a mount beneath a plain read-only one is writable', async () => {
  expect(await here.space.exec('crun', 'touch /m/tree/below/new')).toBe('');
  expect(alarmsIn(report, 'crun')).toEqual([expect.stringMatching(/^writable-submount warning \/m\/tree/)]);
});

test.each(['/m/required', '/m/wished'])('the mount beneath recursive read-only %s is read-only too', async (path) => {
  expect(await here.space.exec('recursive', `touch ${path}/below/new`)).toContain('Read-only file system');
  const mount = report.mounts.find(({ mountPath }) => mountPath === path);
  expect(mount).toMatchObject({ effective: 'ro', recursiveReadOnly: 'Enabled', basis: 'observed' });
  expect(alarmsIn(report, 'recursive')).toEqual([]);
});

test('an image volume is read-only, and a subPath that the runtime ignores is named', async () => {
  expect(accessIn(report, 'image')).toEqual(await here.truthIn('image'));
  expect(accessIn(report, 'image')['/m/data']).toBe('yes no');
  const isWhole = (await here.space.exec('image', 'ls /m/part')) === (await here.space.exec('image', 'ls /m/data'));
  expect(alarmsIn(report, 'image')).toEqual(isWhole ? ['unsupported-feature error /m/part: whole image'] : []);
});
