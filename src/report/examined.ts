import type { V1Volume } from '@kubernetes/client-node';
import { isTokenVolume } from '../declared/spec.ts';
import type { Space } from '../facts/node/space.ts';
import { accessOf } from '../model/access/access.ts';
import { modeOf } from '../model/access/mode.ts';
import { propagationOf, recursionOf } from '../model/access/recursive.ts';
import { troublesOf } from '../model/failure/course.ts';
import { hostSourceWalk } from '../model/node/observed.ts';
import { mountHolding, subPathText, type Container, type Mount, type Pod } from '../model/pod/pod.ts';
import { referencesOf } from '../model/pod/projection.ts';
import { isApiVolume } from '../model/pod/volume.ts';
import { exhaustedIn, SHARED_MEMORY, sharedMemoryOf, spaceOf } from '../model/storage/space.ts';
import { valueOf } from '../shared/fact.ts';
import { octal } from '../shared/text.ts';
import { pathReport } from './path.ts';
import type { Examined, HostPathReport, MountReport, Place, SharedMemoryReport, Usage } from './report.ts';

export function examine(
  pod: Pod,
  containers: readonly Container[],
  mounts: readonly Mount[],
  tracedPath: string | undefined,
): Examined {
  const { shape, subject, kubelet } = pod;
  const place: Place = {
    namespace: shape.namespace,
    workload: pod.workload.label,
    pod: subject.name,
    node: subject.node,
  };
  return {
    ...place,
    kubelet: kubelet.label,
    runtime: valueOf(kubelet.node)?.runtime.replace('://', ' ') || undefined,
    assumed: kubelet.from !== 'node',
    planned: shape.planned,
    location: subject.origin?.locate([]),
    mounts: mounts.map((mount) => mountReport(mount, place)),
    troubles: troublesOf(pod),
    sharedMemory: containers.flatMap((container) => sharedMemoryReport(container, place)),
    paths: tracedPath === undefined ? [] : containers.map((container) => pathReport(container, tracedPath, place)),
  };
}

export function mountReport(mount: Mount, place: Place): MountReport {
  const { container, volume, spec } = mount;
  const mode = valueOf(modeOf(mount));
  const room = valueOf(spaceOf(mount));
  const recursion = valueOf(recursionOf(mount));
  return {
    ...place,
    container: container.name,
    containerType: container.type,
    volume: volume.name,
    volumeType: volume.type,
    source: sourceOf(volume.spec),
    claim: volume.claim?.name,
    persistentVolume: valueOf(volume.claim?.info)?.volumeName,
    sourceType: volume.claim && volume.sourceType,
    mountPath: spec.mountPath,
    subPath: spec.subPath || subPathText(mount) || undefined,
    subPathExpr: spec.subPathExpr || undefined,
    propagation: propagationOf(mount),
    recursiveReadOnly: !mode?.cause
      ? undefined
      : !recursion
        ? 'unknown'
        : recursion === 'enabled'
          ? 'Enabled'
          : 'Disabled',
    declared: mount.declared,
    effective: !mode ? 'unknown' : mode.cause ? 'ro' : 'rw',
    basis: mode?.basis ?? 'derived',
    cause: mode?.cause,
    ...accessOf(mount),
    ...(room && !isApiVolume(volume) && exhaustedIn(room, container) && { canWrite: 'no' }),
    hostPath: hostPathReport(mount),
    usage: usageIn(room),
  };
}

function sourceOf(volume: V1Volume): string | undefined {
  const { hostPath, nfs, image, csi } = volume;
  const named = isTokenVolume(volume)
    ? ''
    : referencesOf(volume)
        .map(({ name }) => name)
        .join(',');
  return (
    hostPath?.path ?? (nfs && `${nfs.server}:${nfs.path}`) ?? image?.reference ?? csi?.driver ?? (named || undefined)
  );
}

function hostPathReport({ pod, volume }: Mount): HostPathReport | undefined {
  const { host } = volume;
  if (!host) return undefined;
  const asked = { path: host.written, type: host.type || undefined };
  const walk = valueOf(hostSourceWalk(pod, volume));
  if (walk?.end === 'missing') return { ...asked, found: 'missing', linkTarget: walk.danglingLink?.link };
  if (walk?.end !== 'found' || walk.stat.kind === 'symlink') return { ...asked, found: 'unknown' };
  const { kind, mode, uid, gid, label } = walk.stat;
  return {
    ...asked,
    found: kind,
    linkTarget: walk.resolved === host.path ? undefined : walk.resolved,
    mode: octal(mode),
    uid,
    gid,
    label,
  };
}

function sharedMemoryReport(container: Container, place: Place): SharedMemoryReport[] {
  const usage = usageIn(valueOf(sharedMemoryOf(container)));
  const isMounted = mountHolding(container, SHARED_MEMORY) !== undefined;
  return usage && !isMounted ? [{ ...place, container: container.name, usage }] : [];
}

function usageIn({ capacityBytes, availableBytes, inodes, inodesFree }: Space = {}): Usage | undefined {
  return (capacityBytes ?? inodes) === undefined ? undefined : { capacityBytes, availableBytes, inodes, inodesFree };
}
