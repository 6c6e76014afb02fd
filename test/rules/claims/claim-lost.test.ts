import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { apiServer } from '../../support/api-server.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { claim, persistentVolume, WAITING } from '../support/storage.ts';

const LOST = claim({ volumeName: 'pv' }, { phase: 'Lost' });

it('warns that a new claim would start empty', async () => {
  const report = await (await apiServer([WAITING, LOST])).report('explain', 'web');
  expect(findingsOf(report)).toEqual(['claim-lost error /data']);
  expect(textOf(report, 'claim-lost')).toMatch(/no longer exists.*a new claim would start empty/s);
});

it('names the claim that has the volume now', async () => {
  const taken = persistentVolume({ claimRef: { namespace: 'shop', name: 'other' } }, 'Bound');
  expect(textOf(await explainManifests([WAITING, LOST, taken]), 'claim-lost')).toContain('shop/other');
});
