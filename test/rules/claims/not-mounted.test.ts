import { expect, it } from 'vitest';
import { findingsOf } from '../support/findings.ts';
import { directory, mounted } from '../support/node.ts';
import { bound, CLAIM, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';
import { DISK } from '../support/storage.ts';

it.each([
  ['/var/lib/kubelet/pods/uid-web/volumes/kubernetes.io~csi/pv/mount', ['not-mounted error /data']],
  ['/var/lib/csi-hostpath-data/a', []],
  ['/', []],
])('judges a mount whose root is %s', async (root, expected) => {
  const described = { files: { '/volumes/pv': directory() }, inside: { mounts: [mounted('/data', { root })] } };
  expect(findingsOf(await probed([running(pod(CLAIM)), ...bound(DISK)], described))).toEqual(expected);
});
