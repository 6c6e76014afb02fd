import type { V1Container, V1PodSpec, V1Volume } from '@kubernetes/client-node';
import { isWindowsPath } from '../linux/paths.ts';

export type ContainerType = 'init' | 'sidecar' | 'regular' | 'ephemeral';
export type ContainerList = 'initContainers' | 'containers' | 'ephemeralContainers';

/** A container as it is kept. Its image, command and environment are not: they are large, and may be secret. */
export type CutContainer = Pick<
  V1Container,
  'name' | 'workingDir' | 'restartPolicy' | 'securityContext' | 'resources' | 'volumeDevices' | 'volumeMounts'
>;

type PodFields =
  'volumes' | 'securityContext' | 'serviceAccountName' | 'automountServiceAccountToken' | 'runtimeClassName';
type HostFields = 'hostPID' | 'hostIPC' | 'hostNetwork' | 'hostUsers' | 'os';

/** The part of a pod spec that bears on mounts. */
export interface CutSpec<C extends CutContainer = CutContainer> extends Pick<V1PodSpec, PodFields | HostFields> {
  initContainers?: C[];
  containers: C[];
  ephemeralContainers?: C[];
}

export interface ContainerEntry<C = CutContainer> {
  readonly container: C;
  readonly type: ContainerType;
  readonly list: ContainerList;
}

const CONTAINER_LISTS: readonly ContainerList[] = ['initContainers', 'containers', 'ephemeralContainers'];

/** Every container of a pod, in the order in which they start. */
export function containersOf<C extends CutContainer>(spec: CutSpec<C>): ContainerEntry<C>[] {
  const entries: ContainerEntry<C>[] = [];
  for (const list of CONTAINER_LISTS)
    for (const container of spec[list] ?? []) entries.push({ container, list, type: containerType(list, container) });
  return entries;
}

function containerType(list: ContainerList, container: CutContainer): ContainerType {
  if (list === 'initContainers') return container.restartPolicy === 'Always' ? 'sidecar' : 'init';
  return list === 'containers' ? 'regular' : 'ephemeral';
}

export function mapContainers<C extends CutContainer, D extends CutContainer>(
  spec: CutSpec<C>,
  change: (container: C) => D,
): CutSpec<D> {
  return {
    ...spec,
    initContainers: spec.initContainers?.map(change),
    containers: (spec.containers ?? []).map(change),
    ephemeralContainers: spec.ephemeralContainers?.map(change),
  };
}

/** The key of a volume's source. A volume without one is an emptyDir. */
export function volumeTypeOf(volume: V1Volume): string {
  return Object.keys(volume).find((key) => key !== 'name') ?? 'emptyDir';
}

/** Keeps the order of lists. Names that a file left out become empty. */
export function cutSpec(spec: V1PodSpec): CutSpec {
  const { initContainers, containers, ephemeralContainers } = mapContainers(spec, (container): CutContainer => ({
    name: container.name ?? '',
    workingDir: container.workingDir,
    restartPolicy: container.restartPolicy,
    securityContext: container.securityContext,
    resources: container.resources,
    volumeDevices: container.volumeDevices,
    volumeMounts: container.volumeMounts?.map((mount) =>
      mount.name === undefined || mount.mountPath === undefined
        ? { ...mount, name: mount.name ?? '', mountPath: mount.mountPath ?? '' }
        : mount,
    ),
  }));
  return {
    initContainers,
    containers,
    ephemeralContainers,
    volumes: spec.volumes?.map((volume) => (volume.name === undefined ? { ...volume, name: '' } : volume)),
    securityContext: spec.securityContext,
    serviceAccountName: spec.serviceAccountName,
    automountServiceAccountToken: spec.automountServiceAccountToken,
    runtimeClassName: spec.runtimeClassName,
    hostPID: spec.hostPID,
    hostIPC: spec.hostIPC,
    hostNetwork: spec.hostNetwork,
    hostUsers: spec.hostUsers,
    os: asksForWindows(spec) ? { name: 'windows' } : undefined,
  };
}

function asksForWindows(spec: V1PodSpec): boolean {
  const system = spec.os?.name ?? spec.nodeSelector?.['kubernetes.io/os'];
  if (system !== undefined) return system === 'windows';
  return (
    spec.securityContext?.windowsOptions?.hostProcess === true ||
    (spec.volumes ?? []).some((volume) => isWindowsPath(volume.hostPath?.path ?? '')) ||
    containersOf(spec).some(({ container }) => container.volumeMounts?.some((m) => isWindowsPath(m.mountPath ?? '')))
  );
}

export function renameVolume(spec: CutSpec, from: string, to: string): CutSpec {
  const rename = <T extends { name: string }>(item: T): T => (item.name === from ? { ...item, name: to } : item);
  return {
    ...mapContainers(spec, (container) => ({ ...container, volumeMounts: container.volumeMounts?.map(rename) })),
    volumes: spec.volumes?.map(rename),
  };
}

export function mountKey(container: string, mountPath: string): string {
  return `${container}:${mountPath}`;
}

/** The `mountKey` of each mount that says `readOnly: false`. The API server drops that, but it shows intent. */
export function spelledWritable(spec: CutSpec): string[] {
  return containersOf(spec).flatMap(({ container }) =>
    (container.volumeMounts ?? [])
      .filter((mount) => mount.readOnly === false)
      .map((mount) => mountKey(container.name, mount.mountPath)),
  );
}

export const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Whether this is the volume that the ServiceAccount admission plugin adds, in today's form or the older one. */
export function isTokenVolume(volume: V1Volume): boolean {
  return volume.projected
    ? volume.name.startsWith('kube-api-access-')
    : volume.secret?.secretName === volume.name && /-token-[a-z0-9]{5}$/.test(volume.name);
}

/** Mounts are compared with each other, so the time grows with the square of their number. */
const MOST_MOUNTS = 1000;
export const TOO_MANY_MOUNTS = 'it has more than 1,000 mounts or volumes, which is the most that is checked in one pod';

type Mounting = { readonly volumeMounts?: readonly unknown[] };

export function hasTooManyMounts(spec: {
  initContainers?: readonly Mounting[];
  containers?: readonly Mounting[];
  volumes?: readonly unknown[];
}): boolean {
  const mounts = [...(spec.initContainers ?? []), ...(spec.containers ?? [])].reduce(
    (sum, { volumeMounts = [] }) => sum + volumeMounts.length,
    0,
  );
  return Math.max(mounts, spec.volumes?.length ?? 0) > MOST_MOUNTS;
}
