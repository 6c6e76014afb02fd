import type { V1ProjectedVolumeSource } from '@kubernetes/client-node';
import { KUBELET_SINCE } from '../../declared/gates.ts';
import { isTokenVolume } from '../../declared/spec.ts';
import { configMaps, secrets } from '../../facts/api/keyed-sources.ts';
import { derive } from '../../facts/store.ts';
import type { FileStat } from '../../linux/observation.ts';
import { memoize, unique } from '../../shared/collections.ts';
import { known, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { withFsGroup } from '../access/fs-group.ts';
import { judgeHostPath } from '../node/host-path.ts';
import { isStale, lookInside } from '../node/observed.ts';
import { subPathText, type Mount, type Pod } from './pod.ts';
import { contentOf, filesOf, filesUnder, type ProjectedFile } from './projection.ts';
import { isApiVolume } from './volume.ts';

export interface Item {
  /** Relative to the mount. Undefined for files whose names are not known. */
  readonly name?: string;
  readonly stat: FileStat;
  readonly basis: 'observed' | 'derived';
}

/** The files of a ConfigMap-like volume that this mount shows. */
export const projectedFilesOf = derive((mount: Mount): ProjectedFile[] => {
  const { spec } = mount.volume;
  const files =
    spec.projected && isTokenVolume(spec)
      ? filesOfToken(spec.projected)
      : filesOf(spec, (reference) => contentOf(reference, mount.pod, spec));
  return filesUnder(files, subPathText(mount) ?? '');
});

/** Nearly every container of a cluster mounts the same one, whose sources are never read. */
const filesOfToken = memoize((projected: V1ProjectedVolumeSource) => filesOf({ name: '', projected }, () => undefined));

/** Whether the mount is one file of a ConfigMap-like volume. A key is never a directory. */
export function mountsOneFile(mount: Mount): boolean {
  const subPath = subPathText(mount);
  return Boolean(subPath) && projectedFilesOf(mount).some(({ path }) => path === undefined || path === subPath);
}

/** The directory or file that is mounted: as it was seen, or as the kubelet makes it. */
export const rootOf = derive((mount: Mount): Known<Item> | Unknown | undefined => {
  const { pod, volume } = mount;
  const seen = lookInside(mount);
  const walk = valueOf(seen);
  // What the node has there now says nothing of what the container has.
  if (pod.observation.state === 'known' && isStale(mount)) return undefined;
  if (walk?.end === 'found') return known({ stat: walk.stat, basis: 'observed' });
  const derived = (stat: FileStat): Known<Item> => known({ stat, basis: 'derived' });
  const fsGroup = pod.spec.securityContext?.fsGroup;

  const [file] = isApiVolume(volume) && mountsOneFile(mount) ? projectedFilesOf(mount) : [];
  if (file) return derived(statOfProjected(file, pod));
  const chosenMode = volume.spec.emptyDir && 'mode' in volume.spec.emptyDir;
  if (isApiVolume(volume) || ((volume.type === 'emptyDir' || volume.type === 'gitRepo') && !chosenMode)) {
    return derived(withFsGroup({ kind: 'directory', mode: 0o777, uid: 0, gid: 0 }, fsGroup, false));
  }
  if (seen.state === 'unknown') return seen;
  const verdict = volume.host && valueOf(judgeHostPath(pod, volume, volume.host));
  if (verdict?.outcome === 'will-be-created') return derived(verdict.stat);
  // The kubelet creates a missing subPath with the mode of the volume's root.
  if (verdict?.outcome === 'accepted' && walk?.end === 'missing')
    return derived({ ...verdict.walk.stat, uid: 0, gid: 0 });
  return undefined;
});

/** What must be readable for the mount to be of use: a ConfigMap-like volume's files, or else its root. */
export function readablesOf(mount: Mount, root: Item): Item[] {
  if (!isApiVolume(mount.volume) || root.stat.kind !== 'directory') return [root];
  const walk = valueOf(lookInside(mount));
  const listing = walk?.end === 'found' ? walk.listing : undefined;
  const seen = (listing?.entries ?? []).flatMap(({ name, stat, target = stat }): Item[] =>
    target.kind === 'file' ? [{ name, stat: target, basis: 'observed' }] : [],
  );
  const prefix = subPathText(mount) ? `${subPathText(mount)}/` : '';
  const unseen = projectedFilesOf(mount)
    .map((file): Item => ({
      name: file.path?.slice(prefix.length),
      stat: statOfProjected(file, mount.pod),
      basis: 'derived',
    }))
    .filter(({ name }) => !listing?.complete || name?.includes('/'));
  return [root, ...seen, ...unseen];
}

export function statOfProjected({ mode, credential, user: chosen }: ProjectedFile, pod: Pod): FileStat {
  const fsGroup = pod.spec.securityContext?.fsGroup;
  const user = chosen ?? (credential ? soleUserOf(pod) : undefined);
  const isPrivate =
    credential && (user ?? fsGroup) !== undefined && pod.kubelet.isAtLeast(KUBELET_SINCE.privateTokens) !== false;
  return withFsGroup(
    { kind: 'file', mode: isPrivate ? 0o600 : mode, uid: chosen ?? ((isPrivate && user) || 0), gid: 0 },
    fsGroup,
    true,
  );
}

function soleUserOf({ spec, containers }: Pod): number | undefined {
  const users = containers.map(
    (container) => container.spec.securityContext?.runAsUser ?? spec.securityContext?.runAsUser,
  );
  return !users.includes(undefined) && unique(users).length === 1 ? users[0] : undefined;
}

/** The names directly in a ConfigMap-like mount. It reads the sources, so it is for a mount that is under suspicion. */
export function fileNamesOf(mount: Mount): string[] | undefined {
  const { pod, volume } = mount;
  const files = filesOf(volume.spec, ({ kind, name }) =>
    pod.facts.get(kind === 'Secret' ? secrets : configMaps, name, pod.shape.namespace),
  );
  const prefix = subPathText(mount) ? `${subPathText(mount)}/` : '';
  const paths = filesUnder(files, subPathText(mount) ?? '').map(({ path }) => path?.slice(prefix.length).split('/')[0]);
  return paths.includes(undefined) ? undefined : unique(paths);
}
