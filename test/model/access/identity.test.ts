import { expect, it } from 'vitest';
import { directory, processOf } from '../../rules/support/node.ts';
import { bound, CLAIM, hostPath, pod, running, USER } from '../../rules/support/objects.ts';
import { probed } from '../../rules/support/recorded.ts';

const GROUP_ONLY = directory(0o770, { uid: 500, gid: 600 });
const root = (capabilities) => ({ runAsUser: 0, capabilities });

async function accessTo(stat, security, securityContext?, status?) {
  const saved = running(pod(hostPath(), { security, container: { securityContext } }), status);
  const { mounts } = await probed([saved], { files: { '/srv/data': stat } });
  return `${mounts[0]?.canRead} ${mounts[0]?.canWrite}`;
}

it.each([
  ['a stranger', USER, undefined, 'no no'],
  ["the container's user over the pod's", USER, { runAsUser: 500 }, 'yes yes'],
  ["the container's group over the pod's", USER, { runAsGroup: 600 }, 'yes yes'],
  ['a supplemental group', { ...USER, supplementalGroups: [600] }, undefined, 'yes yes'],
  ['fsGroup, which is a group whatever the volume', { ...USER, fsGroup: 600 }, undefined, 'yes yes'],
  ['root', {}, root({}), 'yes yes'],
  ['root without capabilities', {}, root({ drop: ['ALL'] }), 'no no'],
  ['root without DAC_OVERRIDE', {}, root({ drop: ['DAC_OVERRIDE'] }), 'no no'],
  ['root with DAC_OVERRIDE alone', {}, root({ drop: ['ALL'], add: ['DAC_OVERRIDE'] }), 'yes yes'],
  ['root with DAC_READ_SEARCH alone', {}, root({ drop: ['ALL'], add: ['DAC_READ_SEARCH'] }), 'yes no'],
  ['a user, who loses an added capability', USER, { capabilities: { add: ['DAC_OVERRIDE'] } }, 'no no'],
  ['a privileged user', USER, { privileged: true }, 'no no'],
  ["the image's user", {}, undefined, 'unknown unknown'],
  ["a user with the image's group", { runAsUser: 1000 }, undefined, 'unknown unknown'],
])('judges a directory of another owner and group for %s', async (_, security, own, expected) => {
  expect(await accessTo(GROUP_ONLY, security, own)).toBe(expected);
});

it("holds an owner to the owner's bits", async () => {
  expect(await accessTo(directory(0o577, { uid: 1000 }), USER)).toBe('yes no');
});

it("takes the image's user from the pod's status", async () => {
  expect(
    await accessTo(GROUP_ONLY, {}, undefined, { user: { linux: { uid: 7, gid: 7, supplementalGroups: [600] } } }),
  ).toBe('yes yes');
});

it("joins the group in a PersistentVolume's annotation", async () => {
  const [claim, volume]: any[] = bound(hostPath());
  volume.metadata.annotations = { 'pv.beta.kubernetes.io/gid': '600' };
  const report = await probed([running(pod(CLAIM, { security: USER })), claim, volume], {
    files: { '/srv/data': GROUP_ONLY },
  });
  expect(report.mounts).toMatchObject([{ canWrite: 'yes' }]);
});

it('prefers the observed process to the spec', async () => {
  const saved = running(pod(hostPath(), { security: { runAsUser: 0 } }));
  const report = await probed([saved], { files: { '/srv/data': GROUP_ONLY }, inside: { processes: [processOf(999)] } });
  expect(report.mounts).toMatchObject([{ canRead: 'no' }]);
});
