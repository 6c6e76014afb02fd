import { accessOf } from '../model/access/access.ts';
import { valueOf } from '../shared/fact.ts';
import { modeOf } from '../model/access/mode.ts';
import { hostSourceWalk } from '../model/node/observed.ts';
import { subPathText, type Container, type Mount, type Pod } from '../model/pod/pod.ts';
import { propagationOf, recursionOf } from '../model/access/recursive.ts';
import { traceWrite } from '../model/access/trace.ts';
import { octal } from '../shared/text.ts';
import type { Examined, HostPathReport, MountReport, PathReport, Place } from './report.ts';

export function examine(pod: Pod, containers: readonly Container[], tracedPath: string | undefined): Examined {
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
    mounts: containers.flatMap(({ mounts }) => mounts.map((mount) => mountReport(mount, place))),
    paths: tracedPath === undefined ? [] : containers.map((container) => pathReport(container, tracedPath, place)),
  };
}

function mountReport(mount: Mount, place: Place): MountReport {
  const { container, volume, spec } = mount;
  const mode = valueOf(modeOf(mount));
  const recursion = valueOf(recursionOf(mount));
  return {
    ...place,
    container: container.name,
    containerType: container.type,
    volume: volume.name,
    volumeType: volume.type,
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
    hostPath: hostPathReport(mount),
  };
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

function pathReport(container: Container, path: string, place: Place): PathReport {
  const { resolved, mount, nodePath, user, canWrite, checks } = traceWrite(container, path);
  const holder = { volume: mount?.volume.name, mountPath: mount?.spec.mountPath };
  return {
    ...place,
    container: container.name,
    path,
    resolvedPath: resolved,
    ...holder,
    nodePath,
    user,
    canWrite,
    checks,
  };
}
