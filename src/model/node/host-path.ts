import { known, unknown, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { KUBELET_SINCE } from '../../declared/gates.ts';
import type { FileKind, FileStat, Walk } from '../../linux/observation.ts';
import { hostSourceWalk, isReadOnly, nodeMountAt } from './observed.ts';
import type { Mount, Pod } from '../pod/pod.ts';
import type { HostSource, Volume } from '../pod/volume.ts';

type Found = Extract<Walk, { end: 'found' }>;
type Missing = Extract<Walk, { end: 'missing' }>;

export type Obstacle =
  'must-exist' | 'dangling-link' | 'no-parent' | 'parent-is-no-directory' | 'read-only' | 'kernel-tree';

/** What the kubelet and the runtime make of a host path when a pod starts. */
export type HostPathVerdict =
  | { readonly outcome: 'accepted' | 'wrong-kind'; readonly walk: Found }
  | { readonly outcome: 'will-be-created'; readonly walk: Missing; readonly stat: FileStat }
  | { readonly outcome: 'missing'; readonly walk: Missing; readonly obstacle: Obstacle }
  | { readonly outcome: 'dead' };

const KINDS_BY_TYPE: ReadonlyMap<string, FileKind> = new Map([
  ['Directory', 'directory'],
  ['DirectoryOrCreate', 'directory'],
  ['File', 'file'],
  ['FileOrCreate', 'file'],
  ['Socket', 'socket'],
  ['CharDevice', 'char-device'],
  ['BlockDevice', 'block-device'],
]);

export function kindRequiredBy({ type, local }: HostSource): FileKind | undefined {
  return local ? 'directory' : KINDS_BY_TYPE.get(type);
}

export function typeThatRequires(kind: FileKind): string | undefined {
  return [...KINDS_BY_TYPE].find(([, required]) => required === kind)?.[0];
}

export function judgeHostPath(pod: Pod, volume: Volume, host: HostSource): Known<HostPathVerdict> | Unknown {
  const seen = hostSourceWalk(pod, volume);
  if (seen.state === 'unknown') return seen;
  const walk = seen.value;
  if (walk.end === 'found') {
    const accepted = accepts(host, walk.stat.kind, pod);
    if (accepted === undefined)
      return unknown('unsupported', "whether type File accepts this depends on the kubelet's version");
    return known({ outcome: accepted ? 'accepted' : 'wrong-kind', walk });
  }
  if (walk.end !== 'missing') return known({ outcome: 'dead' });
  const obstacle = obstacleToCreating(host, walk, pod);
  if (obstacle) return known({ outcome: 'missing', walk, obstacle });
  const isFile = host.type === 'FileOrCreate';
  const stat: FileStat = { kind: isFile ? 'file' : 'directory', mode: isFile ? 0o644 : 0o755, uid: 0, gid: 0 };
  return known({ outcome: 'will-be-created', walk, stat });
}

function accepts(host: HostSource, kind: FileKind, { kubelet }: Pod): boolean | undefined {
  const required = kindRequiredBy(host);
  if (!required || required === kind || (host.local && kind === 'block-device')) return true;
  if (required !== 'file' || kind === 'directory') return false;
  const strict = kubelet.isAtLeast(KUBELET_SINCE.fileTypeMeansRegularFile);
  return strict === undefined ? undefined : !strict;
}

function obstacleToCreating({ type, local }: HostSource, walk: Missing, pod: Pod): Obstacle | undefined {
  const { parent, absent, danglingLink } = walk;
  // Opening a dangling link creates the file that it names, while mkdir refuses it.
  if (danglingLink && type !== 'FileOrCreate') return 'dangling-link';
  if (parent.stat.kind !== 'directory') return 'parent-is-no-directory';
  if (local || (type !== '' && !type.endsWith('OrCreate'))) return 'must-exist';
  if (type === 'FileOrCreate' && absent.length > 1) return 'no-parent';
  const node = valueOf(pod.observation);
  const mount = node && nodeMountAt(node, parent.path);
  if (mount && ['proc', 'sysfs'].includes(mount.fileSystem)) return 'kernel-tree';
  return mount && isReadOnly(mount) ? 'read-only' : undefined;
}

const SOCKET_NAME = /\.(sock|socket)$/;
const FILE_NAME =
  /\.(conf|cfg|cnf|ini|json|ya?ml|toml|xml|properties|env|txt|log|lock|pid|pem|crt|cert|key|pub|sh|kubeconfig)$/;
const WELL_KNOWN_FILE =
  /^\/(etc\/(localtime|timezone|machine-id|os-release|passwd|group|hosts|hostname|shadow|mtab)|dev\/(kmsg|fuse|kvm|net\/tun))$|\/(kubeconfig|\.kube\/config|system_bus_socket)$/;

/** What the names on both sides of a mount show that its host path was meant to be, if not a directory. */
export function evidentKind({ volume, path, spec }: Mount): 'socket' | 'file' | undefined {
  const { written = '' } = volume.host ?? {};
  if (spec.subPath || spec.subPathExpr || written.endsWith('/')) return undefined;
  const names = [written, path];
  if (names.some((name) => SOCKET_NAME.test(name))) return 'socket';
  return names.some((name) => FILE_NAME.test(name) || WELL_KNOWN_FILE.test(name)) ? 'file' : undefined;
}

function isRuntimeSocket(path: string): boolean {
  return /\/(docker|dockershim|cri-dockerd|containerd|crio|podman)\.sock$/.test(path);
}

/** An agent may mount the socket of every runtime, to use whichever is there. */
export function isSpareRuntimeSocket({ pod, container, volume }: Mount): boolean {
  return (
    isRuntimeSocket(volume.host?.path ?? '') &&
    container.mounts.some(({ volume: other }) => {
      const walk = isRuntimeSocket(other.host?.path ?? '') ? valueOf(hostSourceWalk(pod, other)) : undefined;
      return other !== volume && walk?.end === 'found' && walk.stat.kind === 'socket';
    })
  );
}

/** "node-1:/srv/data" */
export function onNode({ subject }: Pod, path: string): string {
  return subject.node ? `${subject.node}:${path}` : path;
}
