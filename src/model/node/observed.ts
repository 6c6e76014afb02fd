import { uidOnNode } from '../../declared/subject.ts';
import { derive } from '../../facts/store.ts';
import {
  volumeKey,
  type ContainerObservation,
  type KernelMount,
  type NodeObservation,
  type Walk,
} from '../../linux/observation.ts';
import { deepestHolder, isKernelPath, isWithin, joinPath, pathBelow, throughVarRun } from '../../linux/paths.ts';
import { unique } from '../../shared/collections.ts';
import { ABSENT, known, unknown, valueOf, type Fact, type Known, type Unknown } from '../../shared/fact.ts';
import { inlineDirectoryOf } from '../pod/migration.ts';
import { subPathText, type Container, type Mount, type Pod } from '../pod/pod.ts';
import { isApiVolume, type Volume } from '../pod/volume.ts';
import { runtimeId, type Look, type Place } from './questions.ts';

/** Any look at a pod takes in its containers, and the root of each mount with what lies directly in it. */
const askAboutMounts = derive(({ questions, containers, mounts }: Pod): void => {
  for (const id of questions ? unique(containers.map(runtimeId)) : []) questions?.about(id);
  for (const mount of questions ? mounts : []) {
    const { host } = mount.volume;
    const list = host ? host.path !== '/' && !isKernelPath(host.path) : isApiVolume(mount.volume);
    questions?.inMount(mount, '', placeOf(mount), { list });
  }
});

/** Absent when it has no process. */
export function observedContainer(container: Container): Fact<ContainerObservation> {
  const { pod, state } = container;
  askAboutMounts(pod);
  if (state.phase !== 'running') return ABSENT;
  const fromInside = pod.world.lookout.insideOf(container);
  if (fromInside) return fromInside;
  if (pod.observation.state === 'unknown') return pod.observation;
  const seen = pod.observation.value.containers.get(runtimeId(container) ?? '');
  return seen ? known(seen) : unknown('unsupported', "the container's processes were not found on its node");
}

/** What is at a path of a container, through its own mounts and links. Absent when it has no process. */
export function lookInContainer(container: Container, path: string, look: Look = {}): Fact<Walk> {
  container.pod.questions?.inContainer(container, path, look);
  const observed = observedContainer(container);
  if (observed.state !== 'known') return observed;
  return known(observed.value.paths.get(path) ?? { steps: [], end: 'unknown', why: 'the probe did not get there' });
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
  askAboutMounts(pod);
  if (host?.written.startsWith('/') || pod.windows) return hostWalk(pod, host?.path ?? '');
  return unknown(
    'unsupported',
    'a relative host path depends on the directories that the kubelet and the runtime run in',
  );
}

const NOT_SET_UP = unknown('unsupported', 'the kubelet has not set the volume up');
const NO_PLACE = unknown('unsupported', 'the place of the mount on its node is not known');
const ONLY_IN_CONTAINER = unknown('unsupported', 'an image volume is seen only through a running container');
const NOT_FOLLOWED = unknown('unsupported', 'a link leads there, and the debug pod did not follow it');

function walkFact(walk: Walk | undefined, lacking = NOT_FOLLOWED): Known<Walk> | Unknown {
  if (!walk) return lacking;
  return walk.end === 'unknown' ? unknown('unsupported', walk.why) : known(walk);
}

/** Where on the node to look for a path inside a mount. */
function placeOf(mount: Mount, below = ''): Place | undefined {
  const { pod, volume } = mount;
  const subPath = subPathText(mount);
  if (subPath === undefined || volume.type === 'image') return undefined;
  const podUid = uidOnNode(pod.subject);
  const source = valueOf(pod.observation)?.hostPaths.get(volume.host?.path ?? '');
  const isDevice =
    volume.host?.local &&
    (source?.end === 'found' ? source.stat.kind === 'block-device' : isWithin(volume.host.path, '/dev'));
  if (volume.host && !isDevice) return { hostPath: joinPath(volume.host.path, subPath, below) };
  const directory = volume.claim ? valueOf(volume.claim.info)?.volumeName : inlineDirectoryOf(volume, pod);
  if (!podUid || !directory) return undefined;
  return { podUid, directory, below: joinPath('/', subPath, below).slice(1) };
}

/** What is at a path inside a mount, seen from the container or else from the node. */
export function lookInside(mount: Mount, below = '', look?: Look): Known<Walk> | Unknown {
  if (below !== '' || look) mount.pod.questions?.inMount(mount, below, placeOf(mount, below), look ?? {});
  return seenInside(mount, below);
}

/** Like `lookInside`, for a path that an answer has led to, and that therefore cannot be asked about. */
export function seenInside(mount: Mount, below: string): Known<Walk> | Unknown {
  const container = observedContainer(mount.container);
  const fromInside = valueOf(container)?.paths.get(joinPath(mount.path, below));
  const { observation } = mount.pod;
  if (observation.state === 'unknown') {
    return fromInside ? walkFact(fromInside) : container.state === 'unknown' ? container : observation;
  }
  const place = placeOf(mount, below);
  if (!place) return walkFact(fromInside, mount.volume.type === 'image' ? ONLY_IN_CONTAINER : NO_PLACE);
  if (!('hostPath' in place)) {
    const walkTo = (path: string): Walk | undefined =>
      observation.value.volumes.get(volumeKey({ ...place, below: path }));
    const isSetUp = walkTo(joinPath('/', subPathText(mount) ?? '').slice(1)) !== undefined;
    return walkFact(walkTo(place.below), isSetUp ? NOT_FOLLOWED : NOT_SET_UP);
  }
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
