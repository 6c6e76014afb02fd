import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { textOf } from '../support/findings.ts';
import { spaceLine } from '../support/insides.ts';
import { directory } from '../support/node.ts';
import { pod, running, withStatus } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const limited = (emptyDir) => pod({ emptyDir }, { container: { resources: { limits: { memory: '64Mi' } } } });
const killed = (base) =>
  withStatus(base, 'Running', {
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } },
  });
const MEMORY = limited({ medium: 'Memory' });
const holding = (kibibytes: number) => ({
  files: { '/volumes/data': directory(0o777) },
  printed: { space: spaceLine({ blocks: 500_000, free: 500_000 - kibibytes }) },
});

it.each([
  ['a kill with the files in the way', killed(MEMORY), 60_000, ['memory-volume-limit error /data']],
  ['files near the limit', running(MEMORY), 60_000, ['memory-volume-limit warning /data']],
  ['a kill with few files', killed(MEMORY), 100, []],
  ['an emptyDir on disk', killed(limited({})), 60_000, []],
])('judges %s', async (_, saved, used, expected) => {
  expect(alarmsOf(await probed([saved], holding(used), { log: '' }))).toEqual(expected);
});

it('says "probably" where the files were not seen, unless a sizeLimit keeps them small', async () => {
  expect(textOf(await explainManifests([killed(MEMORY)]), 'memory-volume-limit')).toContain('probably');
  expect(alarmsOf(await explainManifests([killed(limited({ medium: 'Memory', sizeLimit: '1Mi' }))]))).toEqual([]);
});
