import { expect, it } from 'vitest';
import { bound, CLAIM, crashing, NFS, node, pod, running } from '../rules/support/objects.ts';
import { apiServer } from '../support/api-server.ts';

const CLAIMED = [running(pod(CLAIM)), ...bound({ local: { path: '/srv/data' } })];

it.each([
  ['the free space at /data', CLAIMED, '/stats/summary'],
  ['the log of container app', [crashing(pod(NFS))], '/log'],
  ['the log of container app', [running(pod(NFS))], '/log'],
])('reports %s as unchecked where the kubelet is too slow, and names the flag (%#)', async (what, objects, page) => {
  const server = await apiServer([node(), ...objects], { silent: [page] });
  const { unchecked } = await server.report('explain', 'web', '--kubelet-timeout=50ms');
  const why = 'the kubelet did not answer in time; raise --kubelet-timeout';
  expect(unchecked).toContainEqual(expect.objectContaining({ what, why }));
});
