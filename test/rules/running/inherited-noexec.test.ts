import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, uncheckedOf } from '../support/findings.ts';
import { directory, mounted } from '../support/node.ts';
import { hostPath, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

it.each([
  ['/srv/data', ['rw', 'noexec'], ['inherited-noexec info /data']],
  ['/srv/data', ['rw', 'nosuid'], []],
  ['/sys', ['rw', 'noexec'], []],
])('judges %s with the options %j', async (path, options, expected) => {
  const described = { files: { [path]: directory() }, inside: { mounts: [mounted('/data', { options })] } };
  expect(findingsOf(await probed([running(pod(hostPath(path)))], described))).toEqual(expected);
});

it('is unchecked without a probe', async () => {
  expect(uncheckedOf(await explainManifests([running(pod(hostPath()))]), 'inherited-noexec')).toEqual(['probe-off']);
});
