import { nearMisses } from '../../../shared/text.ts';

export interface BuiltInKind {
  /** The API groups that have served it. */
  readonly groups: readonly string[];
  /** Its entry in the table of field types. */
  readonly model: string;
  /** The keys that lead to its pod template. */
  readonly template?: readonly string[];
}

const TEMPLATE = ['spec', 'template'];
const CORE = [''];
const APPS = ['apps', 'extensions'];

/** The kinds whose fields are checked. Their older versions only lack fields, or have more. */
export const BUILT_IN_KINDS: readonly (readonly [kind: string, BuiltInKind])[] = [
  ['Pod', { groups: CORE, model: 'V1Pod', template: [] }],
  ['PodTemplate', { groups: CORE, model: 'V1PodTemplate', template: ['template'] }],
  ['ReplicationController', { groups: CORE, model: 'V1ReplicationController', template: TEMPLATE }],
  ['Deployment', { groups: APPS, model: 'V1Deployment', template: TEMPLATE }],
  ['ReplicaSet', { groups: APPS, model: 'V1ReplicaSet', template: TEMPLATE }],
  ['DaemonSet', { groups: APPS, model: 'V1DaemonSet', template: TEMPLATE }],
  ['StatefulSet', { groups: ['apps'], model: 'V1StatefulSet', template: TEMPLATE }],
  ['Job', { groups: ['batch', 'extensions'], model: 'V1Job', template: TEMPLATE }],
  ['CronJob', { groups: ['batch'], model: 'V1CronJob', template: ['spec', 'jobTemplate', ...TEMPLATE] }],
  ['ScheduledJob', { groups: ['batch'], model: 'V1CronJob', template: ['spec', 'jobTemplate', ...TEMPLATE] }],
  ['ControllerRevision', { groups: ['apps'], model: 'V1ControllerRevision' }],
  ['Namespace', { groups: CORE, model: 'V1Namespace' }],
  ['Node', { groups: CORE, model: 'V1Node' }],
  ['Event', { groups: CORE, model: 'CoreV1Event' }],
  ['Event', { groups: ['events.k8s.io'], model: 'EventsV1Event' }],
  ['PersistentVolume', { groups: CORE, model: 'V1PersistentVolume' }],
  ['PersistentVolumeClaim', { groups: CORE, model: 'V1PersistentVolumeClaim' }],
  ['ConfigMap', { groups: CORE, model: 'V1ConfigMap' }],
  ['Secret', { groups: CORE, model: 'V1Secret' }],
  ['ServiceAccount', { groups: CORE, model: 'V1ServiceAccount' }],
  ['CSIDriver', { groups: ['storage.k8s.io'], model: 'V1CSIDriver' }],
  ['StorageClass', { groups: ['storage.k8s.io'], model: 'V1StorageClass' }],
  ['VolumeAttachment', { groups: ['storage.k8s.io'], model: 'V1VolumeAttachment' }],
  ['CSINode', { groups: ['storage.k8s.io'], model: 'V1CSINode' }],
  ['ResourceQuota', { groups: CORE, model: 'V1ResourceQuota' }],
  ['RuntimeClass', { groups: ['node.k8s.io'], model: 'V1RuntimeClass' }],
  ['PodPreset', { groups: ['settings.k8s.io'], model: 'PodPreset' }],
];

function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function builtInKind(apiVersion: string, kind: string): BuiltInKind | undefined {
  const group = groupOf(apiVersion);
  return BUILT_IN_KINDS.find((entry) => entry[0] === kind && entry[1].groups.includes(group))?.[1];
}

export function isListKind(apiVersion: string, kind: string): boolean {
  return kind === 'List' || (kind.endsWith('List') && builtInKind(apiVersion, kind.slice(0, -4)) !== undefined);
}

/** Common kinds whose fields are not checked. */
const OTHER_KINDS = [
  'ClusterRole',
  'ClusterRoleBinding',
  'CustomResourceDefinition',
  'HorizontalPodAutoscaler',
  'Ingress',
  'LimitRange',
  'NetworkPolicy',
  'PodDisruptionBudget',
  'Role',
  'RoleBinding',
  'Service',
];

/** Whether a word is, or nearly is, one of Kubernetes' own kinds or a List of them. Many other formats have a `kind`. */
export function isKubernetesKind(word: string): boolean {
  const kinds = [...BUILT_IN_KINDS.map(([name]) => name), ...OTHER_KINDS];
  return word === 'List' || nearMisses(word.replace(/List$/, ''), kinds).length > 0;
}

/**
 * For a type that is not built in: the slip that makes it so, which would otherwise have the object passed over.
 * A custom resource's group has a dot, and is none of ours.
 */
export function slipInType(apiVersion: string, kind: string): { path: [string]; message: string } | undefined {
  const group = groupOf(apiVersion);
  const candidates = BUILT_IN_KINDS.filter(([, { groups }]) => !group.includes('.') || groups.includes(group));
  const letters = kind.normalize('NFKC').replace(/[^a-z]/gi, '');
  const [meant] = nearMisses(
    letters,
    candidates.map(([name]) => name),
  );
  if (meant === undefined) return undefined;
  if (meant !== kind) return { path: ['kind'], message: `there is no such kind; write ${meant}` };
  const [home] = candidates.find(([name]) => name === meant)?.[1].groups ?? [];
  const advice = home ? `its API group is ${home}` : 'write v1';
  return { path: ['apiVersion'], message: `this apiVersion has no ${meant}; ${advice}` };
}
