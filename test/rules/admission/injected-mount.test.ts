import { describe, expect, test } from 'vitest';
import {
  admissionFindings,
  mounting,
  ownedBy,
  podOf,
  preset,
  savedPodOf,
  specWith,
  workloadOf,
} from '../../support/admission.ts';
import { explainManifests } from '../../support/cli.ts';

const findingsOf = async (objects, ...flags) => admissionFindings(await explainManifests(objects, ...flags));
const messagesOf = async (objects) => (await findingsOf(objects)).map(({ message }) => message);
const appliedAs = (spec) => ({
  annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(podOf(spec)) },
});
const withData = (source, mount = {}) =>
  specWith({ volumes: [{ name: 'data', ...source }], volumeMounts: [{ name: 'data', mountPath: '/data', ...mount }] });
const DATA = withData({ emptyDir: {} });

describe('against the last-applied annotation', () => {
  test.for([
    ['added the mount at /data', specWith(), DATA],
    ['removed the mount at /data', DATA, specWith()],
    ['changed the mount at /data', DATA, withData({ emptyDir: {} }, { readOnly: true })],
    ['changed the mount at /data', DATA, withData({ emptyDir: {} }, { subPath: 'a' })],
    ['changed the mount at /data', DATA, withData({ hostPath: { path: '/srv' } })],
    ['changed the mount at /data', DATA, withData({ emptyDir: { medium: 'Memory' } })],
    [
      'changed the mount at /data',
      withData({ secret: { secretName: 'a' } }),
      withData({ secret: { secretName: 'b' } }),
    ],
    ['added volume data', specWith(), specWith({ volumes: DATA.volumes })],
  ] as const)('admission %s', async ([what, written, actual]) => {
    expect(await messagesOf([savedPodOf(actual, appliedAs(written))])).toEqual([`admission ${what}`]);
  });

  const token = { name: 'kube-api-access-x2k4q', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' };
  const oldToken = { ...token, name: 'default-token-x2k4q' };
  test.for([
    ['a default', withData({ configMap: { name: 'a' } }), withData({ configMap: { name: 'a', defaultMode: 420 } })],
    ['a default source', withData({}), DATA],
    ['a dropped false', withData({ emptyDir: {} }, { readOnly: false }), DATA],
    ['a respelled size', withData({ emptyDir: { sizeLimit: '1024Mi' } }), withData({ emptyDir: { sizeLimit: '1Gi' } })],
    [
      'a filled-in claim template',
      withData({ ephemeral: { volumeClaimTemplate: { spec: {} } } }),
      withData({ ephemeral: { volumeClaimTemplate: { metadata: {}, spec: { volumeMode: 'Filesystem' } } } }),
    ],
    ['the token', specWith(), specWith({ volumes: [{ name: token.name, projected: {} }], volumeMounts: [token] })],
    [
      'the token before 1.21',
      specWith(),
      specWith({ volumes: [{ name: oldToken.name, secret: { secretName: oldToken.name } }], volumeMounts: [oldToken] }),
    ],
    ['an ephemeral container', DATA, { ...DATA, ephemeralContainers: [{ ...DATA.containers[0], name: 'debugger' }] }],
  ])('%s is no injection', async ([, written, actual]) => {
    expect(await messagesOf([savedPodOf(actual, appliedAs(written))])).toEqual([]);
  });

  test('a known injector is named', async () => {
    const { annotations } = appliedAs(specWith());
    const [{ notes }] = await findingsOf([
      savedPodOf(DATA, { annotations: { ...annotations, 'sidecar.istio.io/status': '{}' } }),
    ]);
    expect(notes).toContain('the pod bears the mark of Istio');
  });
});

describe('against the controller', () => {
  const pod = savedPodOf(DATA, { ...ownedBy('ReplicaSet', 'web-1a'), labels: { 'pod-template-hash': '1a' } });
  const replicaSet = (spec) =>
    workloadOf('ReplicaSet', spec, { metadata: { name: 'web-1a', ...ownedBy('Deployment', 'web') } });

  test("the pod's own ReplicaSet counts, not the Deployment", async () => {
    expect(await messagesOf([pod, replicaSet(DATA), workloadOf('Deployment', specWith())])).toEqual([]);
    expect(await findingsOf([pod, replicaSet(specWith()), workloadOf('Deployment', DATA)])).toMatchObject([
      { rule: 'injected-mount', severity: 'info', workload: 'Deployment/web', path: '/data' },
    ]);
  });

  test('without that ReplicaSet it is unchecked', async () => {
    const report = await explainManifests([pod, workloadOf('Deployment', specWith())]);
    expect(admissionFindings(report)).toEqual([]);
    expect(report.unchecked).toContainEqual(
      expect.objectContaining({ reason: 'not-in-files', rules: ['injected-mount'] }),
    );
  });

  test('a bare ReplicaSet that was edited proves nothing', async () => {
    const report = await explainManifests([
      savedPodOf(DATA, ownedBy('ReplicaSet', 'web')),
      workloadOf('ReplicaSet', specWith(), { metadata: { generation: 2 } }),
    ]);
    expect(admissionFindings(report)).toEqual([]);
    expect(report.unchecked.map(({ why }) => why)).toContainEqual(expect.stringContaining('may have been edited'));
  });

  test("a StatefulSet's claims are no injection", async () => {
    const claimed = withData({ persistentVolumeClaim: { claimName: 'data-web-0' } });
    const labels = { 'controller-revision-hash': 'web-1a' };
    const data = { spec: { template: { spec: { ...claimed, volumes: undefined } } } };
    const report = await explainManifests([
      savedPodOf(claimed, { name: 'web-0', labels, ...ownedBy('StatefulSet', 'web') }),
      { apiVersion: 'apps/v1', kind: 'ControllerRevision', metadata: { name: 'web-1a' }, revision: 1, data },
    ]);
    expect(admissionFindings(report)).toEqual([]);
    expect(report.unchecked.flatMap(({ rules }) => rules)).not.toContain('injected-mount');
  });
});

describe('a PodPreset among the files', () => {
  const certs = preset('certs', mounting('certs', '/certs'), { certs: 'wanted' });
  const wanting = (spec) => podOf(spec, { labels: { certs: 'wanted' } });

  test('is applied at the default version, and its mount is listed', async () => {
    const report = await explainManifests([certs, wanting(specWith())]);
    expect(report.mounts.map(({ mountPath }) => mountPath)).toEqual(['/certs']);
    expect(report.findings).toMatchObject([
      { path: '/certs', notes: expect.arrayContaining(['it comes from PodPreset certs']) },
    ]);
  });

  test('reaches init containers from 1.14', async () => {
    const objects = [certs, wanting({ ...specWith(), initContainers: [{ name: 'init', image: 'a' }] })];
    const containersAt = async (version) =>
      (await findingsOf(objects, `--kube-version=${version}`)).map((f) => f.container);
    expect(await containersAt('1.13')).toEqual(['app']);
    expect(await containersAt('1.14')).toEqual(['app', 'init']);
  });

  test('passes by other labels and other namespaces', async () => {
    expect(await messagesOf([certs, podOf(specWith())])).toEqual([]);
    expect(
      await messagesOf([{ ...certs, metadata: { name: 'certs', namespace: 'other' } }, wanting(specWith())]),
    ).toEqual([]);
  });
});
