import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, uncheckedOf } from '../support/findings.ts';
import { file, mounted } from '../support/node.ts';
import { hostPath, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const SAVED = running(pod(hostPath('/srv/data', 'File')));

it.each([
  [true, ['stale-bind warning /data']],
  [false, []],
])('judges a file that the mount table marks as deleted: %s', async (deleted, expected) => {
  const report = await probed([SAVED], {
    files: { '/srv/data': file() },
    inside: { mounts: [mounted('/data', { deleted })] },
  });
  expect(findingsOf(report)).toEqual(expected);
});

it('is unchecked without a probe', async () => {
  expect(uncheckedOf(await explainManifests([SAVED]), 'stale-bind')).toEqual(['probe-off']);
});
