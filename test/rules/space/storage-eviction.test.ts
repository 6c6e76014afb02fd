import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { apiServer } from '../../support/api-server.ts';
import { alarmsOf } from '../../support/report.ts';
import { findingsOf } from '../support/findings.ts';
import { event, node, pod, replica, running } from '../support/objects.ts';

const OVER_SIZE = 'Usage of EmptyDir volume "data" exceeds the limit "5Mi". ';
const SIZED = pod(
  { emptyDir: { sizeLimit: '5Mi' } },
  { container: { resources: { limits: { 'ephemeral-storage': '1Gi' } } } },
);
const evicted = (message: string, name = 'agent-x7k2p') => ({ ...event('Evicted', message), involvedObject: { name } });
const judged = async (base, ...events) => alarmsOf(await explainManifests([running(replica(1, base)), ...events]));

it.each([
  [OVER_SIZE, 'storage-eviction error /data'],
  ['Container app exceeded its local ephemeral storage limit "1Gi". ', 'storage-eviction error'],
  ['Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ', 'storage-eviction error'],
  ['The node was low on resource: ephemeral-storage. Threshold quantity: 1, available: 0.', 'storage-eviction error'],
])('tells of a pod that is gone: %s', async (message, expected) => {
  expect(await judged(SIZED, evicted(message))).toEqual([expected]);
});

it.each([
  ['a limit that has been raised', pod({ emptyDir: { sizeLimit: '50Mi' } }), evicted(OVER_SIZE)],
  ["another workload's pod", SIZED, evicted(OVER_SIZE, 'agent-two-x7k2p')],
  ['a lack of memory', SIZED, evicted('The node was low on resource: memory.')],
])('passes %s', async (_, base, gone) => {
  expect(await judged(base, gone)).toEqual([]);
});

it('explains the evicted pod itself, and warns of it once the events are gone', async () => {
  const gone = { ...running(replica(1, SIZED)), status: { phase: 'Failed', reason: 'Evicted', message: OVER_SIZE } };
  gone.metadata.name = 'agent-x7k2p';
  expect(findingsOf(await explainManifests([gone]))).toEqual(['storage-eviction error /data']);
  const server = await apiServer([node(), gone, running(replica(1, SIZED))]);
  expect(alarmsOf(await server.report('audit'))).toEqual(['storage-eviction warning /data']);
});
