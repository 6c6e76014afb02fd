// A Deployment with the usual kinds of volume, one replica that runs and one that crashes.
import { LAST_APPLIED } from '../../../src/declared/metadata.ts';
import { TOKEN_PATH } from '../../../src/declared/spec.ts';

export interface Served {
  readonly kind: string;
  readonly metadata: { readonly name: string };
}

const NAME = 'web';
const NODE = 'node-1';
const TOKEN = 'kube-api-access-x7k2p';
const TIME = '2025-01-01T00:00:00Z';
const LABELS = { app: NAME };

const app = {
  name: 'app',
  image: 'app:1',
  env: [{ name: 'MODE', value: 'production' }],
  resources: { limits: { memory: '256Mi' } },
  securityContext: { capabilities: { drop: ['ALL'] } },
  volumeMounts: [
    { name: 'config', mountPath: '/etc/app' },
    { name: 'config', mountPath: '/etc/app.conf', subPath: 'app.conf', readOnly: true },
    { name: 'keys', mountPath: '/etc/keys', readOnly: true },
    { name: 'data', mountPath: '/data' },
    { name: 'scratch', mountPath: '/tmp' },
    { name: 'logs', mountPath: '/node/log', readOnly: true },
    { name: TOKEN, mountPath: TOKEN_PATH, readOnly: true },
  ],
};

const spec = {
  securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 },
  containers: [app],
  volumes: [
    { name: 'config', configMap: { name: NAME, defaultMode: 0o644 } },
    { name: 'keys', secret: { secretName: NAME, defaultMode: 0o644 } },
    { name: 'data', persistentVolumeClaim: { claimName: NAME } },
    { name: 'scratch', emptyDir: {} },
    { name: 'logs', hostPath: { path: '/var/log' } },
    { name: TOKEN, projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
  ],
};

const workload = { replicas: 2, selector: { matchLabels: LABELS }, template: { metadata: { labels: LABELS }, spec } };
const storage = { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' } };

function object(kind: string, name: string, fields: object, owner?: Served): Served {
  const ownerReferences = owner && [
    { apiVersion: 'apps/v1', kind: owner.kind, name: owner.metadata.name, uid: owner.metadata.name, controller: true },
  ];
  const metadata = { name, namespace: 'default', uid: name, labels: LABELS, creationTimestamp: TIME, ownerReferences };
  return { kind, metadata, ...fields };
}

function applied(served: Served): Served {
  const annotations = { [LAST_APPLIED]: JSON.stringify(served) };
  const managedFields = [{ manager: 'kubectl', operation: 'Update', time: TIME, fieldsV1: { 'f:data': {} } }];
  const metadata = { ...served.metadata, annotations, managedFields };
  return { ...served, metadata };
}

function pod(suffix: string, state: object): Served {
  const volumeMounts = app.volumeMounts.map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly }));
  const containerStatuses = [{ name: app.name, image: app.image, volumeMounts, ...state }];
  const status = { phase: 'Running', startTime: TIME, conditions: [], containerStatuses };
  return object(
    'Pod',
    `${replicaSet.metadata.name}-${suffix}`,
    { spec: { ...spec, nodeName: NODE }, status },
    replicaSet,
  );
}

const deployment = applied(object('Deployment', NAME, { spec: workload }));
const replicaSet = object('ReplicaSet', `${NAME}-5d8c7`, { spec: workload }, deployment);
export const HEALTHY_POD = pod('runs', { ready: true, restartCount: 0, state: { running: { startedAt: TIME } } });

export const OBJECTS: readonly Served[] = [
  deployment,
  replicaSet,
  HEALTHY_POD,
  pod('fails', {
    ready: false,
    restartCount: 3,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: TIME, finishedAt: TIME } },
  }),
  applied(object('ConfigMap', NAME, { data: { 'app.conf': '' } })),
  object('Secret', NAME, { data: { key: '' } }),
  object('PersistentVolumeClaim', NAME, { spec: { ...storage, volumeName: NAME }, status: { phase: 'Bound' } }),
  object('PersistentVolume', NAME, { spec: { ...storage, hostPath: { path: '/srv/web' } } }),
  object('Node', NODE, {
    status: { nodeInfo: { kubeletVersion: 'v1.34.0', containerRuntimeVersion: 'containerd://2.1.0' } },
  }),
];

const usage = { usedBytes: 4096, availableBytes: 2 ** 30, capacityBytes: 2 ** 31, inodes: 1000, inodesFree: 900 };

export const NODE_STATISTICS = {
  node: { nodeName: NODE, fs: usage },
  pods: [{ podRef: HEALTHY_POD.metadata, volume: [{ name: 'scratch', ...usage }] }],
};

export const LOG = 'starting\n';
export const LAST_WORDS = 'error: open /data/state: permission denied\n';
