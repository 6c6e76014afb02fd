import { ABSENT, known, unknown, valueOf, type Fact, type Known, type Unknown } from '../../shared/fact.ts';
import { volumeKey } from '../../linux/observation.ts';
import type {
  ContainerObservation,
  KernelMount,
  NodeObservation,
  VolumeQuestion,
  Walk,
} from '../../linux/observation.ts';
import { deepestHolder, isKernelPath, isWithin, joinPath, pathBelow, throughVarRun } from '../../linux/paths.ts';
import { subPathText, type Container, type Mount, type Pod } from '../pod/pod.ts';
import { uidOnNode } from '../../declared/subject.ts';
import type { Volume } from '../pod/volume.ts';

export function runtimeId({ state }: Container): string | undefined {
  return state.id?.replace(/^.*:\/\//, '');
}

/** Absent when it has no process. */
export function observedContainer(container: Container): Fact<ContainerObservation> {
  const id = runtimeId(container);
  if (container.state.phase !== 'running') return ABSENT;
  const { facts, observation } = container.pod;
  const fromInside = id === undefined ? undefined : facts.peek('containerObservation', id);
  if (fromInside) return fromInside;
  if (observation.state === 'unknown') return observation;
  const seen = observation.value.containers.get(id ?? '');
  return seen ? known(seen) : unknown('unsupported', "the container's processes were not found on its node");
}

/** The line of the container's own mount table for this mount. Absent when it has no process. */
export function kernelMountOf(mount: Mount): Fact<KernelMount> {
  const container = observedContainer(mount.container);
  if (container.state !== 'known') return container;
  const { mounts, paths } = container.value;
  const walk = paths.get(mount.path);
  const points = [walk?.end === 'found' ? walk.resolved : mount.path, mount.path, ...linkedForms(mount.path)];
  for (const point of points) {
    const entry = mounts.findLast(({ mountPoint }) => mountPoint === point);
    if (entry) return known(entry);
  }
  const moved = mounts.filter(isBindOf(mount));
  if (moved.length === 1 && moved[0]) return known(moved[0]);
  return unknown('unsupported', "a link in the image moves the mount, so it was not found in the container's table");
}

/** Knows a mount by its source, for when a link in the image has moved it, as /etc/localtime often does. */
function isBindOf(mount: Mount): (entry: KernelMount) => boolean {
  const [walk, node] = [valueOf(lookInside(mount)), nodeMountOf(mount)];
  const root =
    walk?.end === 'found' && node ? joinPath(node.root, pathBelow(walk.resolved, node.mountPoint)) : undefined;
  return (entry) => entry.device === node?.device && entry.root === root;
}

/** Where a mount lands through the links that most images have. */
function linkedForms(path: string): string[] {
  const merged = ['/bin', '/sbin', '/lib', '/lib64'].some((directory) => isWithin(path, directory));
  const lock = isWithin(path, '/var/lock') ? [path.replace('/var', '/run')] : [];
  return [throughVarRun(path), ...(merged ? [`/usr${path}`] : []), ...lock];
}

export function isReadOnly({ options, superOptions }: KernelMount): boolean {
  return options.includes('ro') || hasReadOnlyFileSystem({ superOptions });
}

export function hasReadOnlyFileSystem({ superOptions }: Pick<KernelMount, 'superOptions'>): boolean {
  return superOptions.includes('ro') || superOptions.includes('emergency_ro');
}

/** The node's mount that holds a resolved path. */
export function nodeMountAt(node: NodeObservation, path: string): KernelMount | undefined {
  // A later mount covers the earlier ones at and beneath its mount point.
  return (
    node.mounts.findLast(({ mountPoint }) => isWithin(path, mountPoint) && mountPoint !== '/') ??
    deepestHolder(node.mounts, '/', (m) => m.mountPoint)
  );
}

export function hostWalk({ observation }: Pod, path: string): Known<Walk> | Unknown {
  if (observation.state === 'unknown') return observation;
  return walkFact(observation.value.hostPaths.get(path));
}

/** The walk of the path that a host-backed volume names. */
export function hostSourceWalk(pod: Pod, { host }: Volume): Known<Walk> | Unknown {
  if (host?.written.startsWith('/') || pod.windows) return hostWalk(pod, host?.path ?? '');
  return unknown(
    'unsupported',
    'a relative host path depends on the directories that the kubelet and the runtime run in',
  );
}

function walkFact(walk: Walk | undefined): Known<Walk> | Unknown {
  if (!walk) return unknown('unsupported', 'the kubelet has not set the volume up');
  return walk.end === 'unknown' ? unknown('unsupported', walk.why) : known(walk);
}

export type Place = { readonly hostPath: string } | Omit<VolumeQuestion, 'list'>;

/** Where on the node to look for a path inside a mount. */
export function placeOf(mount: Mount, below = ''): Place | undefined {
  const { pod, volume } = mount;
  const subPath = subPathText(mount);
  if (subPath === undefined) return undefined;
  const podUid = uidOnNode(pod.subject);
  const source = valueOf(pod.observation)?.hostPaths.get(volume.host?.path ?? '');
  const isDevice =
    volume.host?.local &&
    (source?.end === 'found' ? source.stat.kind === 'block-device' : isWithin(volume.host.path, '/dev'));
  if (volume.host && !isDevice) return { hostPath: joinPath(volume.host.path, subPath, below) };
  const directory = volume.claim ? valueOf(volume.claim.info)?.volumeName : volume.name;
  if (!podUid || !directory) return undefined;
  return { podUid, directory, below: joinPath('/', subPath, below).slice(1) };
}

/** What is at a path inside a mount, seen from the container or else from the node. */
export function lookInside(mount: Mount, below = ''): Known<Walk> | Unknown {
  const container = observedContainer(mount.container);
  const fromInside = valueOf(container)?.paths.get(joinPath(mount.path, below));
  const { observation } = mount.pod;
  if (observation.state === 'unknown') {
    return fromInside ? walkFact(fromInside) : container.state === 'unknown' ? container : observation;
  }
  const place = placeOf(mount, below);
  if (!place)
    return fromInside
      ? walkFact(fromInside)
      : unknown('unsupported', 'the place of the mount on its node is not known');
  if (!('hostPath' in place)) return walkFact(observation.value.volumes.get(volumeKey(place)));
  return mount.volume.host?.written.startsWith('/')
    ? hostWalk(mount.pod, place.hostPath)
    : hostSourceWalk(mount.pod, mount.volume);
}

/** The node's mount that the source of this mount lies on. */
export function nodeMountOf(mount: Mount): KernelMount | undefined {
  const node = valueOf(mount.pod.observation);
  const walk = valueOf(lookInside(mount));
  return node && walk?.end === 'found' ? nodeMountAt(node, walk.resolved) : undefined;
}

/** Whether the node now has another file system there than the container has. */
export function wasReplacedOnNode(mount: Mount): boolean {
  const [inside, outside] = [valueOf(kernelMountOf(mount)), nodeMountOf(mount)];
  return inside !== undefined && outside !== undefined && inside.device !== outside.device;
}

/** Whether the container still has something that is no longer at its host path. */
export function isStale(mount: Mount): boolean {
  const { volume, container, path } = mount;
  const [kernel, walk] = [valueOf(kernelMountOf(mount)), valueOf(lookInside(mount))];
  if (!volume.host || !kernel) return false;
  if (kernel.deleted) return true;
  const isCovered = container.mounts.findLast((other) => other.path === path) !== mount;
  if (isCovered || walk?.end !== 'found' || isKernelPath(walk.resolved) || !nodeMountOf(mount)) return false;
  const followsLink = walk.steps.some(({ link }) => link !== undefined);
  return wasReplacedOnNode(mount) || (followsLink && !isBindOf(mount)(kernel));
}

/** Whether a daemon or a server stands behind a file system. */
export function isServedFileSystem(fileSystem: string): boolean {
  return /^(nfs|cifs|smb|fuse\b|9p|ceph|glusterfs|azureFile|virtiofs|lustre)/.test(fileSystem);
}
