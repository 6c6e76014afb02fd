import { describe, expect, test } from 'vitest';
import { podOf, specWith, workloadOf } from '../../support/admission.ts';
import { cli, explainManifests } from '../../support/cli.ts';
import { alarmsOf, parseReport } from '../../support/report.ts';
import { CONFIGURED, DUMP } from './support.ts';

const workloadsOf = async (objects, ...flags) =>
  (await explainManifests(objects, ...flags)).mounts.map(({ workload }) => workload);
const audit = async (stdin, ...flags) =>
  parseReport(await cli(['audit', '-f', '-', '-o', 'json', ...flags], { stdin }));
const template = { spec: CONFIGURED };

describe('kinds', () => {
  test.for([
    ['v1', 'Pod', { spec: CONFIGURED }],
    ['v1', 'PodTemplate', { template }],
    ['v1', 'ReplicationController', { spec: { template } }],
    ['apps/v1', 'Deployment', { spec: { template } }],
    ['extensions/v1beta1', 'Deployment', { spec: { template } }],
    ['extensions/v1beta1', 'DaemonSet', { spec: { template } }],
    ['apps/v1beta2', 'ReplicaSet', { spec: { template } }],
    ['apps/v1beta1', 'StatefulSet', { spec: { template } }],
    ['batch/v1', 'Job', { spec: { template } }],
    ['batch/v1', 'CronJob', { spec: { jobTemplate: { spec: { template } } } }],
    ['batch/v1beta1', 'CronJob', { spec: { jobTemplate: { spec: { template } } } }],
    ['argoproj.io/v1alpha1', 'Rollout', { spec: { template } }],
    ['example.com/v1', 'Cluster', { spec: { groups: [{ podTemplate: template }] } }],
  ] as const)('the pod of %s %s is examined', async ([apiVersion, kind, body]) => {
    const { mounts, findings } = await explainManifests([{ apiVersion, kind, metadata: { name: 'web' }, ...body }]);
    expect(mounts).toMatchObject([{ workload: `${kind}/web`, mountPath: '/config', effective: 'ro' }]);
    expect(findings).toMatchObject([{ rule: 'forced-read-only' }]);
  });

  test('other kinds are passed over', async () => {
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } };
    expect((await audit([service])).summary).toMatchObject({ pods: 0, unchecked: 0 });
  });

  test("a StatefulSet's claim template is a volume", async () => {
    const spec = specWith({ volumeMounts: [{ name: 'data', mountPath: '/data' }] });
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: { accessModes: ['ReadWriteOnce'] } }];
    const report = await explainManifests([workloadOf('StatefulSet', spec, { volumeClaimTemplates })]);
    expect(report.mounts).toMatchObject([{ volumeType: 'persistentVolumeClaim', claim: 'data-web-0' }]);
    expect(alarmsOf(report)).toEqual([]);
  });

  test('Windows paths are not judged as Linux paths', async () => {
    const paths = { plugins: 'C:\\var\\lib\\kubelet', pipe: '\\\\.\\pipe\\csi-proxy', bin: 'c:/bin' };
    const volumes = Object.entries(paths).map(([name, path]) => ({ name, hostPath: { path } }));
    const volumeMounts = Object.entries(paths).map(([name, mountPath]) => ({ name, mountPath }));
    const report = await explainManifests([podOf(specWith({ volumes, volumeMounts }))]);
    expect(report.mounts.map(({ mountPath, hostPath }) => [mountPath, hostPath.path])).toEqual(
      Object.values(paths).map((path) => [path, path]),
    );
    expect(report.findings).toEqual([]);
  });
});

describe('targets', () => {
  const objects = [
    workloadOf('Deployment', CONFIGURED),
    workloadOf('DaemonSet', CONFIGURED, { metadata: { name: 'agent', namespace: 'infra' } }),
    workloadOf('Rollout', CONFIGURED, { apiVersion: 'argoproj.io/v1alpha1', metadata: { name: 'canary' } }),
    podOf(CONFIGURED, { name: 'tool', labels: { app: 'tool' } }),
  ];

  test.for([
    [[], ['Deployment/web', 'Pod/tool', 'Rollout/canary', 'DaemonSet/agent']],
    [['deploy/web'], ['Deployment/web']],
    [['daemonset', 'agent'], ['DaemonSet/agent']],
    [['rollout/canary'], ['Rollout/canary']],
    [
      ['web', 'tool'],
      ['Deployment/web', 'Pod/tool'],
    ],
    [['-l', 'app=tool'], ['Pod/tool']],
  ])('%j', async ([args, expected]) => {
    expect(await workloadsOf(objects, ...args)).toEqual(expected);
  });

  test('-n is the namespace of what names none, and leaves out the others', async () => {
    const { mounts } = await explainManifests(objects, '-n', 'prod');
    expect(mounts.map(({ namespace }) => namespace)).toEqual(['prod', 'prod', 'prod']);
  });

  test('one that is not in the files is an error', async () => {
    expect(await cli(['explain', '-f', '-', 'sts/web'], { stdin: objects })).toMatchObject({
      code: 2,
      stderr: 'error: the files have no statefulset "web"\n',
    });
  });
});

describe('a dump', () => {
  test('is audited by its unfinished pods, and not by their templates again', async () => {
    expect((await audit(DUMP)).summary).toMatchObject({ pods: 1, mounts: 1 });
  });

  test("is judged by its nodes' versions", async () => {
    const { mounts, nodes } = await explainManifests(DUMP, 'deploy/web');
    expect(nodes).toMatchObject([{ name: 'old-node', kubeletVersion: 'v1.9.3' }]);
    expect(mounts).toMatchObject([{ workload: 'Deployment/web', pod: 'web-2b-x', effective: 'rw' }]);
  });

  test('of pods alone still knows their Deployment', async () => {
    expect(await workloadsOf(DUMP.slice(0, 1), 'deploy/web')).toEqual(['Deployment/web']);
  });
});
