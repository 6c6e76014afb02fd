/** What controllers and kubelets make of a workload, written with placeholders for all that differs between copies. */
import { DEFAULT_VERSION } from '../../lab/options.ts';
import { kubeletPort, NODE_ADDRESS } from '../../lab/services.ts';
import { CLAIM_SPEC } from './workloads.ts';

export const PLACEHOLDER = {
  namespace: 'team-qtq',
  node: 'worker-qnq',
  workload: 'shop-qwwwq',
  revision: 'qrrrrrrrrq',
  suffix: 'qsssq',
  statefulPod: 'shop-qoooq-0',
  containerIds: ['c'.repeat(64), 'd'.repeat(64)],
  imageDigest: 'e'.repeat(64),
};

export type Health = 'running' | 'crashing' | 'stuck';

const { namespace, workload, revision, suffix } = PLACEHOLDER;
const TIME = '2025-01-01T00:00:00Z';

const ownedBy = (owner: object) => [{ ...owner, controller: true, blockOwnerDeletion: true }];
const labelled = (template, labels: object) => ({
  ...template,
  metadata: { ...template.metadata, labels: { ...template.metadata.labels, ...labels } },
});

/** Its address is the real kubelet's, so that a request for a log gets a quick answer. */
export const node = () => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: {
    name: PLACEHOLDER.node,
    labels: { 'kubernetes.io/hostname': PLACEHOLDER.node, 'kubernetes.io/os': 'linux' },
  },
  status: {
    addresses: [{ type: 'InternalIP', address: NODE_ADDRESS }],
    daemonEndpoints: { kubeletEndpoint: { Port: kubeletPort(1) } },
    conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: TIME, lastTransitionTime: TIME }],
    nodeInfo: {
      kubeletVersion: `v${DEFAULT_VERSION}`,
      operatingSystem: 'linux',
      containerRuntimeVersion: 'containerd://1.7.27',
    },
  },
});

export const replicaSet = (owner: object, template, replicas: number) => ({
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  metadata: {
    name: `${workload}-${revision}`,
    labels: { app: workload, 'pod-template-hash': revision },
    ownerReferences: ownedBy(owner),
  },
  spec: {
    replicas,
    selector: { matchLabels: { app: workload, 'pod-template-hash': revision } },
    template: labelled(template, { 'pod-template-hash': revision }),
  },
  status: { replicas, readyReplicas: replicas, availableReplicas: replicas },
});

export const statefulSet = (template, replicas: number) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: workload },
  spec: {
    replicas,
    selector: { matchLabels: { app: workload } },
    template,
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: CLAIM_SPEC }],
  },
  status: { replicas, readyReplicas: replicas, currentRevision: `${workload}-${revision}` },
});

export const controllerRevision = (owner: object, template) => ({
  apiVersion: 'apps/v1',
  kind: 'ControllerRevision',
  metadata: { name: `${workload}-${revision}`, labels: { app: workload }, ownerReferences: ownedBy(owner) },
  revision: 1,
  data: { spec: { template: { $patch: 'replace', ...template } } },
});

export function pod(owner: { kind: string; name: string }, template, health: Health) {
  const stateful = owner.kind === 'StatefulSet';
  const labels = stateful
    ? { 'controller-revision-hash': `${workload}-${revision}` }
    : { 'pod-template-hash': revision };
  const { metadata, spec } = labelled(template, labels);
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      ...metadata,
      name: stateful ? PLACEHOLDER.statefulPod : `${owner.name}-${suffix}`,
      generateName: `${owner.name}-`,
      ownerReferences: ownedBy(owner),
    },
    spec: { ...spec, nodeName: PLACEHOLDER.node },
    status: podStatus(spec, health),
  };
}

function podStatus(spec, health: Health) {
  const condition = (type: string, holds: boolean) => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: TIME,
  });
  return {
    phase: health === 'stuck' ? 'Pending' : 'Running',
    startTime: TIME,
    hostIP: NODE_ADDRESS,
    conditions: [
      ...['PodScheduled', 'Initialized'].map((type) => condition(type, true)),
      condition('PodReadyToStartContainers', health !== 'stuck'),
      ...['ContainersReady', 'Ready'].map((type) => condition(type, health === 'running')),
    ],
    containerStatuses: spec.containers.map((container, index) => containerStatus(container, index, health)),
  };
}

function containerStatus({ name, image, volumeMounts }, index: number, health: Health) {
  const mounts = volumeMounts.map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly }));
  const base = { name, image, ready: false, started: false, restartCount: 0, volumeMounts: mounts };
  if (health === 'stuck') return { ...base, state: { waiting: { reason: 'ContainerCreating' } } };
  const containerID = `containerd://${PLACEHOLDER.containerIds[index]}`;
  const created = { ...base, containerID, imageID: `${image.split(':')[0]}@sha256:${PLACEHOLDER.imageDigest}` };
  if (health === 'running' || index > 0)
    return { ...created, ready: true, started: true, state: { running: { startedAt: TIME } } };
  return {
    ...created,
    restartCount: 7,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: TIME, finishedAt: TIME, containerID } },
  };
}

export const warning = (about: { name: string }, health: Health) => ({
  apiVersion: 'v1',
  kind: 'Event',
  metadata: { name: `${about.name}.1` },
  involvedObject: { ...about, namespace },
  type: 'Warning',
  source: { component: 'kubelet', host: PLACEHOLDER.node },
  count: 7,
  firstTimestamp: TIME,
  lastTimestamp: new Date().toISOString(),
  ...(health === 'stuck'
    ? {
        reason: 'FailedMount',
        message: 'MountVolume.SetUp failed for volume "config" : timed out waiting for the condition',
      }
    : { reason: 'BackOff', message: 'Back-off restarting failed container app' }),
});
