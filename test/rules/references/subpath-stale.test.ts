import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf } from '../support/findings.ts';
import { mounted } from '../support/node.ts';
import { CONFIG, configMap, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const SAVED = running(pod(CONFIG, { mount: { subPath: 'app.conf', readOnly: true } }));
const written = (time, field = 'f:data') =>
  configMap(['app.conf'], { metadata: { name: 'config', managedFields: [{ time, fieldsV1: { [field]: {} } }] } });

it.each([
  ['before the start', written('2024-04-01T00:00:00Z'), 'info'],
  ['after the start', written('2024-06-01T00:00:00Z'), 'warning'],
  ['only in its metadata', written('2024-06-01T00:00:00Z', 'f:metadata'), 'info'],
])('reports a source that was written %s', async (_, source, severity) => {
  expect(findingsOf(await explainManifests([SAVED, source]))).toEqual([`subpath-stale ${severity} /data`]);
});

it("sees a missed update in the container's mount table", async () => {
  const inside = { mounts: [mounted('/data', { options: ['ro'], deleted: true })] };
  expect(findingsOf(await probed([SAVED, configMap()], { inside }))).toEqual(['subpath-stale warning /data']);
});

it('passes an immutable source, and a whole volume', async () => {
  expect(findingsOf(await explainManifests([SAVED, configMap(['app.conf'], { immutable: true })]))).toEqual([]);
  const whole = running(pod(CONFIG, { mount: { readOnly: true } }));
  expect(findingsOf(await explainManifests([whole, written('2024-06-01T00:00:00Z')]))).toEqual([]);
});
