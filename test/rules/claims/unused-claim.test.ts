import { expect, it } from 'vitest';
import { apiServer } from '../../support/api-server.ts';
import { findingsOf } from '../support/findings.ts';
import { bound, CLAIM, pod } from '../support/objects.ts';
import { deployment, DISK } from '../support/storage.ts';

it('reports a claim that nothing refers to', async () => {
  expect(findingsOf(await (await apiServer(bound(DISK))).report('audit'))).toEqual(['unused-claim info']);
});

it('passes the claim of a workload that has no pods now', async () => {
  const server = await apiServer([...bound(DISK), deployment(pod(CLAIM), { replicas: 0 })]);
  expect(findingsOf(await server.report('audit'))).toEqual([]);
});
