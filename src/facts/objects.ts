import type {
  CoreV1Event,
  V1ConfigMap,
  V1ControllerRevision,
  V1CSIDriver,
  V1Node,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1PersistentVolumeSpec,
  V1PodSpec,
  V1RuntimeClass,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import { isRecord } from '../shared/json.ts';
import { lastWritten, secondsOf } from '../declared/metadata.ts';
import { cutSpec } from '../declared/spec.ts';
import { podTemplateOf, workloadInfo, type WorkloadInfo, type WorkloadObject } from '../declared/workload-info.ts';
import { WORKLOAD_KIND_NAMES, type WorkloadKind } from '../declared/workload-kinds.ts';

export interface NodeInfo {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly kubeletVersion: string;
  /** As the node gives it: `containerd://1.7.2`. */
  readonly runtime: string;
  readonly windows: boolean;
  readonly ready: boolean;
  /** The runtime handlers that can mount recursively read-only. The default one has the empty name. */
  readonly recursiveHandlers: readonly string[];
}

export interface ClaimInfo {
  readonly accessModes: readonly string[];
  readonly volumeName?: string;
  readonly phase?: string;
  readonly storageClass?: string;
}

export interface PersistentVolumeInfo {
  readonly name: string;
  readonly sourceType: string;
  readonly spec: V1PersistentVolumeSpec;
  readonly mountOptions: readonly string[];
  /** A group that every pod which uses it joins. */
  readonly gid?: number;
}

/** A ConfigMap or a Secret, without its values. */
export interface KeyedSource {
  readonly keys: readonly string[];
  readonly immutable: boolean;
  readonly createdAt?: number;
  readonly changedAt?: number;
}

export interface EventInfo {
  readonly reason: string;
  readonly message: string;
  readonly lastSeen: number;
}

/** What is kept of each kind of object. */
export interface ObjectTypes extends Record<WorkloadKind, WorkloadInfo> {
  Node: NodeInfo;
  PersistentVolumeClaim: ClaimInfo;
  PersistentVolume: PersistentVolumeInfo;
  CSIDriver: { readonly fsGroupPolicy?: string };
  RuntimeClass: { readonly handler: string };
  ServiceAccount: { readonly automount?: boolean };
  ConfigMap: KeyedSource;
  Secret: KeyedSource;
  ControllerRevision: { readonly template?: V1PodSpec };
}

export type ObjectKind = keyof ObjectTypes;

const CLUSTER_SCOPED: ReadonlySet<string> = new Set(['Node', 'PersistentVolume', 'CSIDriver', 'RuntimeClass']);

export function isClusterScoped(kind: string): boolean {
  return CLUSTER_SCOPED.has(kind);
}

const REDUCERS: { [K in ObjectKind]: (object: never) => ObjectTypes[K] } = {
  ...(Object.fromEntries(
    WORKLOAD_KIND_NAMES.map((kind) => [kind, (workload: WorkloadObject) => workloadInfo(kind, workload)]),
  ) as Record<WorkloadKind, (workload: WorkloadObject) => WorkloadInfo>),
  Node: nodeInfo,
  PersistentVolumeClaim: claimInfo,
  PersistentVolume: persistentVolumeInfo,
  CSIDriver: (driver: V1CSIDriver) => ({ fsGroupPolicy: driver.spec?.fsGroupPolicy }),
  RuntimeClass: (runtimeClass: V1RuntimeClass) => ({ handler: runtimeClass.handler }),
  ServiceAccount: (account: V1ServiceAccount) => ({ automount: account.automountServiceAccountToken }),
  ConfigMap: keyedSource,
  Secret: keyedSource,
  ControllerRevision: (revision: V1ControllerRevision) => {
    const spec = podTemplateOf(revision.data ?? {})?.spec;
    return { template: Array.isArray(spec?.containers) ? cutSpec(spec) : undefined };
  },
};

export function isObjectKind(kind: string): kind is ObjectKind {
  return Object.hasOwn(REDUCERS, kind);
}

export function reduceObject<K extends ObjectKind>(kind: K, object: object): ObjectTypes[K] {
  return REDUCERS[kind](object as never);
}

function nodeInfo({ metadata, status }: V1Node): NodeInfo {
  return {
    name: metadata?.name ?? '',
    labels: metadata?.labels ?? {},
    kubeletVersion: status?.nodeInfo?.kubeletVersion ?? '',
    runtime: status?.nodeInfo?.containerRuntimeVersion ?? '',
    windows: (status?.nodeInfo?.operatingSystem || metadata?.labels?.['kubernetes.io/os']) === 'windows',
    ready: status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True') ?? false,
    recursiveHandlers: (status?.runtimeHandlers ?? [])
      .filter((handler) => handler.features?.recursiveReadOnlyMounts)
      .map((handler) => handler.name ?? ''),
  };
}

function claimInfo({ spec, status }: V1PersistentVolumeClaim): ClaimInfo {
  return {
    accessModes: spec?.accessModes ?? [],
    volumeName: spec?.volumeName || undefined,
    phase: status?.phase,
    storageClass: spec?.storageClassName,
  };
}

const NOT_A_SOURCE: ReadonlySet<string> = new Set(['capacity', 'claimRef', 'nodeAffinity']);

function persistentVolumeInfo({ metadata, spec = {} }: V1PersistentVolume): PersistentVolumeInfo {
  const source = Object.entries(spec).find(([key, value]) => isRecord(value) && !NOT_A_SOURCE.has(key));
  const annotated = metadata?.annotations?.['volume.beta.kubernetes.io/mount-options'];
  const options = annotated !== undefined && !spec.csi ? [annotated] : (spec.mountOptions ?? []);
  const gid = metadata?.annotations?.['pv.beta.kubernetes.io/gid'];
  return {
    name: metadata?.name ?? '',
    sourceType: source?.[0] ?? 'unknown',
    spec: { ...spec, claimRef: undefined, capacity: undefined },
    mountOptions: options.flatMap((option) => option.split(',')).map((option) => option.trim()),
    gid: gid && /^\d+$/.test(gid) ? Number(gid) : undefined,
  };
}

function keyedSource({ metadata, data, binaryData, immutable }: V1ConfigMap): KeyedSource {
  return {
    keys: Object.keys({ ...data, ...binaryData }),
    immutable: immutable === true,
    createdAt: secondsOf(metadata?.creationTimestamp),
    changedAt: lastWritten(metadata, ['data', 'binaryData', 'stringData']),
  };
}

export function eventInfo(event: CoreV1Event): EventInfo {
  const lastSeen = secondsOf(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime);
  return { reason: event.reason ?? '', message: event.message ?? '', lastSeen: lastSeen ?? 0 };
}
