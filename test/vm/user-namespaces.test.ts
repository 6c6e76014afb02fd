import { beforeAll, expect, test } from 'vitest';
import { accessIn, alarmsIn, guest, podOf, scene } from './support/scene.ts';

const OWNERS = {
  root: '-m 700',
  user: '-m 700 -o 1000',
  readable: '-m 755',
  unmapped: '-m 700 -o 70000',
  'unmapped-group': '-m 777 -g 70000',
};
const hostPath = (name) => ({ hostPath: { path: `/srv/owners/${name}`, type: 'Directory' } });
const VOLUMES = {
  ...Object.fromEntries(Object.keys(OWNERS).map((name) => [name, hostPath(name)])),
  scratch: { emptyDir: {} },
};
const OWN_USERS = { hostUsers: false, hostNetwork: false };

const here = scene('users');
let outcomes, report;

beforeAll(async () => {
  const directories = Object.entries(OWNERS).map(([name, owner]) => `install -d ${owner} /srv/owners/${name}`);
  await guest(`${directories.join('\n')}; chcon -R -t container_file_t /srv/owners
      mkdir -p /srv/ramfs; mountpoint -q /srv/ramfs || mount -t ramfs -o context=system_u:object_r:container_file_t:s0 none /srv/ramfs`);
  outcomes = await here.space.start(
    podOf('root', VOLUMES, {}, OWN_USERS),
    podOf('user', VOLUMES, { securityContext: { runAsUser: 1000, runAsGroup: 1000 } }, OWN_USERS),
    podOf('unmappable', { data: { hostPath: { path: '/srv/ramfs' } } }, {}, OWN_USERS),
  );
  report = await here.explain(...Object.keys(outcomes));
});

test.each(['root', 'user'])('the access of %s is what the kernel gives', async (name) => {
  expect(await here.space.exec(name, 'cat /proc/self/uid_map')).not.toMatch(/^0 +0 /);
  expect(accessIn(report, name)).toEqual(await here.truthIn(name));
});

test('a file system that cannot map ids is named', () => {
  expect(outcomes.unmappable).toBe('never starts');
  expect(alarmsIn(report, 'unmappable')).toEqual(['unmappable-volume error /m/data: no id mapping']);
});
