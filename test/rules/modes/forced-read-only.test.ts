import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { bound, CLAIM, CONFIG, NFS, pod, running } from '../support/objects.ts';

const READ_ONLY_CLAIM = { persistentVolumeClaim: { claimName: 'data', readOnly: true } };

it.each([
  ['a ConfigMap', pod(CONFIG), 'info'],
  ['an inline source that is read-only', pod({ nfs: { ...NFS.nfs, readOnly: true } }), 'info'],
  ['a mode of 0777, which is meant for running', pod({ configMap: { name: 'config', defaultMode: 0o777 } }), 'info'],
  ['readOnly: false', pod(CONFIG, { mount: { readOnly: false } }), 'warning'],
  ['a mode of 0666', pod({ configMap: { name: 'config', defaultMode: 0o666 } }), 'warning'],
  ['a read-only claim', pod(READ_ONLY_CLAIM), 'warning'],
])('reports %s', async (_, manifest, severity) => {
  expect(findingsOf(await explainManifests([manifest]))).toEqual([`forced-read-only ${severity} /data`]);
});

it('warns where the PersistentVolume is the cause', async () => {
  const report = await explainManifests([pod(CLAIM), ...bound({ ...NFS, mountOptions: ['ro'] })]);
  expect(findingsOf(report)).toEqual(['forced-read-only warning /data']);
});

it('names the gate, the version and the way out', async () => {
  const report = await explainManifests([pod(CONFIG)]);
  expect(textOf(report, 'forced-read-only')).toMatch(/ReadOnlyAPIDataVolumes, since 1\.9\.4.*emptyDir/s);
});

it('finds readOnly: false in the last-applied annotation', async () => {
  const saved = running(pod(CONFIG));
  const applied = JSON.stringify(pod(CONFIG, { mount: { readOnly: false } }));
  saved.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': applied };
  expect(findingsOf(await explainManifests([saved]))).toEqual(['forced-read-only warning /data']);
});

it('passes a mount that is declared read-only', async () => {
  expect(findingsOf(await explainManifests([pod(CONFIG, { mount: { readOnly: true } })]))).toEqual([]);
});

it('leaves a claim that is not among the files unchecked', async () => {
  expect(uncheckedOf(await explainManifests([pod(CLAIM)]), 'forced-read-only')).toEqual(['not-in-files']);
});
