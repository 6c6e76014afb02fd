import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, uncheckedOf } from '../support/findings.ts';
import { directory, mounted, processOf, ROOT_PROCESS } from '../support/node.ts';
import { hostPath, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const WARNING = ['writable-submount warning /data'];

function beneath({ path = '/srv/data', change = {}, options = ['rw'], user = ROOT_PROCESS, mode = 0o755 }: any) {
  return probed([running(pod(hostPath(path), { mount: { readOnly: true }, ...change }))], {
    files: { [`${path}/disk`]: directory(mode) },
    mounts: [mounted(`${path}/disk`, { device: '8:2' })],
    inside: {
      mounts: [mounted('/data', { options: ['ro'] }), mounted('/data/disk', { device: '8:2', options })],
      processes: [user],
    },
  });
}

it.each([
  ['root', {}, WARNING],
  ['a user who may write there', { user: processOf(1000), mode: 0o777 }, WARNING],
  ['a user who may not', { user: processOf(1000) }, []],
  ['a system path', { path: '/var/lib/kubelet' }, ['writable-submount info /data']],
  [
    'a privileged container',
    { change: { container: { securityContext: { privileged: true } } } },
    ['writable-submount info /data'],
  ],
  ['a submount that is read-only too', { options: ['ro'] }, []],
  ["the pod's own mount", { change: { also: [[{ emptyDir: {} }, { mountPath: '/data/disk' }]] } }, []],
])('judges %s', async (_, setting, expected) => {
  expect(findingsOf(await beneath(setting))).toEqual(expected);
});

it('is unchecked without a probe', async () => {
  const report = await explainManifests([running(pod(hostPath(), { mount: { readOnly: true } }))]);
  expect(uncheckedOf(report, 'writable-submount')).toEqual(['probe-off']);
});
