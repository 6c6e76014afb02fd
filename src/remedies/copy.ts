import { isTokenVolume } from '../declared/spec.ts';
import { identitiesOf } from '../model/access/identity.ts';
import { failsToChangeOwnerOrMode } from '../model/failure/logged-error.ts';
import { nestingsOf } from '../model/pod/nesting.ts';
import type { Container, Mount } from '../model/pod/pod.ts';
import { keepReadable } from './access.ts';
import { filesShown, holdsSecret } from './files.ts';
import { mountRemedy, type Remedy } from './remedy.ts';
import { mountIn, OUTDATED, unrevised, type Copy, type Outcome, type Revision } from './revision.ts';
import type { Target } from './target.ts';

/** Has a mount show a writable copy of its ConfigMap-like volume. `meant` says that there is evidence of writing. */
export function copyToEmptyDir(meant: boolean): Remedy {
  return mountRemedy('copies', (revision, mount, target) => requestCopy(revision, mount, meant, target));
}

/** The same, for a key that only its user may read. */
export const closedCopy = mountRemedy('copies', (revision, mount, target) => {
  const outcome = requestCopy(revision, mount, false, target);
  if (typeof outcome === 'string') return outcome;
  const isOwn = ({ mounts }: Copy): boolean => mounts.some((entry) => isEntryOf(entry, mount));
  return { ...outcome, copies: outcome.copies.map((copy) => (isOwn(copy) ? { ...copy, closed: true } : copy)) };
});

function requestCopy(revision: Revision, mount: Mount, meant: boolean, target: Target): Outcome {
  const { container, volume } = mount;
  if (wasRewritten(mount, target)) return OUTDATED;
  // What an init container writes is for those that come after it.
  const followers = meant && container.type === 'init' ? laterMounts(revision, mount) : [];
  for (const each of [mount, ...followers]) {
    const obstacle = obstacleToCopying(revision, each);
    if (obstacle) return obstacle;
  }
  const nesting = followers.find((each) => nestingsOf(each.container).some(({ outer }) => outer === each));
  if (nesting) return `container "${nesting.container.name}" would need the copy too, and has other mounts inside it`;
  const readable = obstacleToOwning(revision, mount) ?? keepReadable(revision, mount);
  if (typeof readable === 'string') return readable;

  const candidates = revision.copies.filter((copy) => copy.volume === volume.name);
  const followed = candidates.find((copy) => copy.mounts.some((entry) => isEntryOf(entry, mount)));
  if (followed && followed.owner.name !== container.name && !isSameUser(followed.owner, container))
    return `it must share a copy with container "${followed.owner.name}", which runs as another user`;
  const shared =
    followed ?? candidates.find(({ owner }) => owner.name === container.name || isSameUser(owner, container));
  const earlier = (shared?.mounts ?? []).filter((entry) => !isEntryOf(entry, mount));
  const joining = followers.filter((each) => !candidates.some((c) => c.mounts.some((entry) => isEntryOf(entry, each))));
  const copy: Copy = {
    volume: volume.name,
    owner: shared?.owner ?? container,
    closed: shared?.closed,
    mounts: [...earlier, entryOf(mount, true), ...joining.map((each) => entryOf(each, false))],
  };
  return { ...readable, copies: [...revision.copies.filter((other) => other !== shared), copy] };
}

/** Whether the template has since dropped a sign of writing that the pod has. */
function wasRewritten(mount: Mount, { spec }: Target): boolean {
  const isOpen = (each: Target['spec']): boolean => filesShown(unrevised(each), mount).some(({ mode }) => mode & 0o002);
  const readOnly = mountIn(spec, mount.container.name, mount.spec.mountPath)?.readOnly === true;
  return (readOnly && mount.declared === 'rw') || (isOpen(mount.pod.spec) && !isOpen(spec));
}

function entryOf({ container, spec }: Mount, writes: boolean): Copy['mounts'][number] {
  return { container: container.name, mountPath: spec.mountPath, writes };
}

function isEntryOf(entry: Copy['mounts'][number], { container, spec }: Mount): boolean {
  return entry.container === container.name && entry.mountPath === spec.mountPath;
}

function laterMounts({ spec }: Revision, { pod, container, volume }: Mount): Mount[] {
  return pod.containers
    .slice(pod.containers.indexOf(container) + 1)
    .filter(({ type }) => type !== 'ephemeral')
    .flatMap(({ mounts }) => mounts)
    .filter((m) => m.volume === volume && mountIn(spec, m.container.name, m.spec.mountPath)?.name === volume.name);
}

function isSameUser(one: Container, other: Container): boolean {
  const [[a], [b]] = [identitiesOf(one), identitiesOf(other)];
  return a.uid === b.uid && a.mayBeRoot === b.mayBeRoot;
}

function obstacleToCopying(revision: Revision, mount: Mount): string | undefined {
  const files = filesShown(revision, mount);
  // A projected source that the model does not know may rotate too.
  const rotates = files.some(({ credential, path, reference }) => credential || (path === undefined && !reference));
  if (rotates || isTokenVolume(mount.volume.spec))
    return 'it holds a token or a certificate that is renewed, and a copy would expire';
  const { subPath } = mountIn(revision.spec, mount.container.name, mount.spec.mountPath) ?? {};
  return subPath && files.length === 0 ? `subPath ${subPath} names nothing that could be copied` : undefined;
}

/** Where the container's uid is not known, the copy cannot be given to it. */
function obstacleToOwning(revision: Revision, mount: Mount): string | undefined {
  const { container, volume } = mount;
  const [{ uid, mayBeRoot }] = identitiesOf(container);
  if (uid !== undefined || mayBeRoot) return undefined;
  const advice = `and only its image says who container "${container.name}" runs as; set runAsUser first`;
  if (holdsSecret(volume.spec) && filesShown(revision, mount).some(({ mode }) => (mode & 0o006) !== 0o006))
    return `a copy of a Secret must belong to the user who writes to it, ${advice}`;
  return failsToChangeOwnerOrMode(container)
    ? `only the owner of a file may change its mode or group, ${advice}`
    : undefined;
}
