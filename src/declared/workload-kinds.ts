import type { Owner } from './metadata.ts';

export interface WorkloadKindInfo {
  readonly apiVersion: string;
  readonly resource: string;
  readonly shortName?: string;
  /** From the object to its pod template. */
  readonly templatePath: readonly string[];
}

const TEMPLATE = ['spec', 'template'];

const KINDS = {
  Deployment: { apiVersion: 'apps/v1', resource: 'deployments', shortName: 'deploy', templatePath: TEMPLATE },
  StatefulSet: { apiVersion: 'apps/v1', resource: 'statefulsets', shortName: 'sts', templatePath: TEMPLATE },
  DaemonSet: { apiVersion: 'apps/v1', resource: 'daemonsets', shortName: 'ds', templatePath: TEMPLATE },
  ReplicaSet: { apiVersion: 'apps/v1', resource: 'replicasets', shortName: 'rs', templatePath: TEMPLATE },
  ReplicationController: {
    apiVersion: 'v1',
    resource: 'replicationcontrollers',
    shortName: 'rc',
    templatePath: TEMPLATE,
  },
  Job: { apiVersion: 'batch/v1', resource: 'jobs', templatePath: TEMPLATE },
  CronJob: {
    apiVersion: 'batch/v1',
    resource: 'cronjobs',
    shortName: 'cj',
    templatePath: ['spec', 'jobTemplate', ...TEMPLATE],
  },
} satisfies Record<string, WorkloadKindInfo>;

export type WorkloadKind = keyof typeof KINDS;
export const WORKLOAD_KINDS: Readonly<Record<WorkloadKind, WorkloadKindInfo>> = KINDS;
export const WORKLOAD_KIND_NAMES = Object.keys(KINDS) as WorkloadKind[];

/** The built-in workload kind of an object or an owner. A custom resource may share a built-in's name. */
export function workloadKindOf({
  apiVersion = '',
  kind = '',
}: {
  apiVersion?: string;
  kind?: string;
}): WorkloadKind | undefined {
  return Object.hasOwn(KINDS, kind) && /^(v1$|(apps|batch|extensions)\/)/.test(apiVersion)
    ? (kind as WorkloadKind)
    : undefined;
}

/** Only these two are mere parts of their owners. A StatefulSet under an operator is still the workload. */
export function isPartOf(kind: string, owner: Owner): boolean {
  return kind === 'ReplicaSet' || (kind === 'Job' && owner.kind === 'CronJob');
}

/** A Deployment names each ReplicaSet after itself and the hash that it labels the pods with. */
export function deploymentByName({ owner, revision }: { owner: Owner; revision?: string }): Owner | undefined {
  if (owner.kind !== 'ReplicaSet' || !revision || !owner.name.endsWith(`-${revision}`)) return undefined;
  return { apiVersion: 'apps/v1', kind: 'Deployment', name: owner.name.slice(0, -revision.length - 1) };
}
