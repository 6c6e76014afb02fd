import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { apiServer } from '../../support/api-server.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { claim, persistentVolume, WAITING } from '../support/storage.ts';

const LOST = claim({ volumeName: 'pv' }, { phase: 'Lost' });
const OWN = { namespace: 'default', name: 'data' };
const RESERVED = '{"namespace":"default","name":"data","uid":"uid-data"}';
const PATCH = `kubectl patch pv pv -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain","claimRef":${RESERVED}}}'`;

async function adviceFor(claimRef?: object) {
  return textOf(await explainManifests([WAITING, LOST, persistentVolume({ claimRef })]), 'claim-lost');
}

it('warns that a new claim would start empty, and reserves the new volume', async () => {
  const report = await (await apiServer([WAITING, LOST])).report('explain', 'web');
  expect(findingsOf(report)).toEqual(['claim-lost error /data']);
  expect(textOf(report, 'claim-lost')).toMatch(/no longer exists.*a new claim would start empty/s);
  expect(textOf(report, 'claim-lost')).toContain('claimRef: {"namespace":"default", "name":"data", "uid":"uid-data"}');
});

it('does not call a volume gone that it could not look for', async () => {
  const report = await explainManifests([WAITING, LOST]);
  expect(textOf(report, 'claim-lost')).toContain('if it is gone');
  expect(JSON.stringify(report.unchecked)).toContain('why claim data is Lost');
});

it('names the claim that has the volume now, and gives no command that takes it away', async () => {
  const advice = await adviceFor({ namespace: 'shop', name: 'other' });
  expect(advice).toContain('shop/other');
  expect(advice).not.toContain('kubectl patch');
});

it.for([
  ['no claimRef', undefined, 'any Pending claim that fits can take it'],
  ['no uid', OWN, "lacks the claim's uid"],
  ['an old uid', { ...OWN, uid: 'uid-old' }, 'an earlier claim of this name'],
] as const)('gives the command for a volume with %s', async ([, claimRef, cause]) => {
  const advice = await adviceFor(claimRef);
  expect(advice).toContain(cause);
  expect(advice).toContain(PATCH);
});

it('asks for no change once the volume names the claim', async () => {
  expect(await adviceFor({ ...OWN, uid: 'uid-data' })).toContain('wait for the controller');
});

it.for([
  ['that asks for it', LOST, ['claim-lost error']],
  ['that has another volume', claim({ volumeName: 'other' }, { phase: 'Lost' }), []],
] as const)('explains a released volume beside a new claim of the old name %s', async ([, successor, expected]) => {
  const released = persistentVolume({ claimRef: { ...OWN, uid: 'uid-old' } }, 'Released');
  const { findings } = await (await apiServer([successor, released])).report('explain', 'pv/pv');
  expect(findings.map(({ rule, severity }) => `${rule} ${severity}`)).toEqual(expected);
});
