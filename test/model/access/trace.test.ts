import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { directory, file, link, processOf } from '../../rules/support/node.ts';
import { CONFIG, hostPath, pod, running, USER } from '../../rules/support/objects.ts';
import { probed } from '../../rules/support/recorded.ts';

const SAVED = running(pod(hostPath(), { security: USER }));
const OWN = directory(0o755, { uid: 1000 });
const stepsOf = ({ paths }) => paths[0].checks.map(({ check, path, verdict }) => `${check} ${path} ${verdict}`);
const trace = (path, files, rest = {}) => probed([SAVED], { files, ...rest }, { path });

it('ends at a read-only mount', async () => {
  expect(stepsOf(await explainManifests([pod(CONFIG)], '--path', '/data/app.conf'))).toEqual(['mount /data no']);
});

it('does not take a longer name for the mount, and ends at a read-only root', async () => {
  const manifest = pod({ emptyDir: {} }, { container: { securityContext: { readOnlyRootFilesystem: true } } });
  expect(stepsOf(await explainManifests([manifest], '--path', '/database/x'))).toEqual(['mount / no']);
});

it('finds the deepest mount, and the place on the node', async () => {
  const manifest = pod(CONFIG, { also: [[hostPath(), { mountPath: '/data/inner', subPath: 'sub' }]] });
  expect((await explainManifests([manifest], '--path', '/data/inner/x')).paths).toMatchObject([
    { volume: 'other-0', nodePath: '/srv/data/sub/x', canWrite: 'unknown' },
  ]);
});

it('checks each directory on the way to a new file', async () => {
  const report = await trace('/data/db/x', { '/srv/data/db': OWN });
  expect(stepsOf(report)).toEqual(['mount /data yes', 'search /data yes', 'write /data/db yes']);
});

it('ends at the first directory that cannot be searched', async () => {
  const report = await trace('/data/a/db/x', { '/srv/data/a': directory(0o700), '/srv/data/a/db': OWN });
  expect(stepsOf(report)).toEqual(['mount /data yes', 'search /data yes', 'search /data/a no']);
});

it("ignores the node's directories above the volume", async () => {
  expect((await trace('/data/x', { '/srv': directory(0o700), '/srv/data': OWN })).paths).toMatchObject([
    { canWrite: 'yes' },
  ]);
});

it('judges a file that exists by its own mode', async () => {
  expect(stepsOf(await trace('/data/x', { '/srv/data': OWN, '/srv/data/x': file() })).at(-1)).toBe('write /data/x no');
});

it('follows a link inside the volume', async () => {
  const report = await trace('/data/now/x', { '/srv/data/now': link('v2'), '/srv/data/v2': OWN });
  expect(report.paths).toMatchObject([{ resolvedPath: '/data/v2/x', nodePath: '/srv/data/v2/x', canWrite: 'yes' }]);
});

it('resolves an absolute link in the container, and not on the node', async () => {
  const report = await trace('/data/now/x', { '/srv/data/now': link('/mnt/disk'), '/mnt/disk': OWN });
  expect(report.paths).toMatchObject([{ resolvedPath: '/mnt/disk/x', canWrite: 'unknown' }]);
});

it('ends at SELinux', async () => {
  const inside = { processes: [{ ...processOf(1000), label: 'system_u:system_r:container_t:s0:c1,c2' }] };
  const files = { '/srv/data': { ...OWN, label: 'system_u:object_r:etc_t:s0' } };
  expect(stepsOf(await trace('/data/x', files, { selinux: 'enforcing', inside }))).toEqual([
    'mount /data yes',
    'write /data yes',
    'selinux /data no',
  ]);
});
