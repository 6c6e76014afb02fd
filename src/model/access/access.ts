import { derive } from '../../facts/store.ts';
import type { FileStat } from '../../linux/observation.ts';
import { unknown, valueOf, type Unknown } from '../../shared/fact.ts';
import { isServedFileSystem, kernelMountOf, observedContainer } from '../node/observed.ts';
import { enforcedVerdict } from '../node/selinux.ts';
import { readablesOf, rootOf, type Item } from '../pod/contents.ts';
import { isSpelledWritable, type Container, type Mount } from '../pod/pod.ts';
import { isExternal } from '../pod/volume.ts';
import { fsGroupEffectOn } from './fs-group.ts';
import { identitiesOf, type Identity } from './identity.ts';
import { modeOf } from './mode.ts';
import { allOf, permits, type Action, type Verdict } from './permission.ts';

/** What owner and mode say. */
export type Permission =
  | { readonly verdict: 'yes' }
  | { readonly verdict: 'no'; readonly identity: Identity; readonly item: Item; readonly firstProcessMay: boolean }
  /** With no `gap` where there is nothing to look at, as when the path is missing. */
  | { readonly verdict: 'unknown'; readonly gap?: Unknown };

/** There a server decides, and may take root for nobody. */
export function isRemote(mount: Mount): boolean {
  return isServedFileSystem(valueOf(kernelMountOf(mount))?.fileSystem ?? mount.volume.sourceType ?? '');
}

/** Whether every process of a container may do this to every item. */
export function permissionOn(container: Container, items: readonly Item[], action: Action, remote = false): Permission {
  const identities = identitiesOf(container);
  let doubted: Item | undefined;
  for (const identity of identities) {
    for (const item of items) {
      const verdict = permits(identity, item.stat, action);
      if (verdict === 'no') return { verdict, identity, item, firstProcessMay: identity !== identities[0] };
      if (verdict === 'unknown') doubted = item;
      else if (remote && identity.uid === 0 && !isOpenToAll(item.stat, action)) {
        return { verdict: 'unknown', gap: unknown('unsupported', "the file system's server decides what root may do") };
      }
    }
  }
  return doubted ? { verdict: 'unknown', gap: whyInDoubt(container, doubted.stat) } : { verdict: 'yes' };
}

function isOpenToAll(stat: FileStat, action: Action): boolean {
  return (
    permits({ uid: -1, gid: -1, groups: [], capabilities: [], mayBeRoot: false, basis: 'derived' }, stat, action) ===
    'yes'
  );
}

function whyInDoubt(container: Container, stat: FileStat): Unknown {
  if (stat.acl) return unknown('unsupported', 'an access control list may overrule the mode');
  const observed = observedContainer(container);
  if (observed.state === 'unknown') return observed;
  const { observation, shape } = container.pod;
  const reason = shape.planned && observation.state === 'unknown' ? observation.reason : 'unsupported';
  return unknown(reason, "the image chooses the container's user or group; runAsUser and runAsGroup would settle it");
}

export const readPermissionOf = derive((mount: Mount): Permission => permissionOf(mount, 'read'));
export const writePermissionOf = derive((mount: Mount): Permission => permissionOf(mount, 'write'));

function permissionOf(mount: Mount, action: 'read' | 'write'): Permission {
  const { pod, volume, container } = mount;
  const root = rootOf(mount);
  if (root?.state === 'known') {
    return permissionOn(
      container,
      action === 'read' ? readablesOf(mount, root.value) : [root.value],
      action,
      isRemote(mount),
    );
  }
  const ownedByGroup =
    pod.spec.securityContext?.fsGroup !== undefined && valueOf(fsGroupEffectOn(volume, pod))?.applies;
  return ownedByGroup && root ? { verdict: 'yes' } : { verdict: 'unknown', gap: root };
}

/** Everything counted: the mount's mode, owner and mode, devices, and SELinux. */
export function accessOf(mount: Mount): { readonly canRead: Verdict; readonly canWrite: Verdict } {
  const mode = modeOf(mount);
  const writableMount = mode.state === 'unknown' ? 'unknown' : mode.value.cause ? 'no' : 'yes';
  if (mount.pod.windows) return { canRead: 'unknown', canWrite: allOf([writableMount, 'unknown']) };

  const stat = valueOf(rootOf(mount))?.stat;
  const isDevice = stat?.kind === 'char-device' || stat?.kind === 'block-device';
  // The device cgroup lets an unprivileged container open a few character devices, and no block device.
  const device =
    !isDevice || mount.container.spec.securityContext?.privileged
      ? 'yes'
      : stat.kind === 'block-device'
        ? 'no'
        : 'unknown';
  // The kubelet's own volumes are labelled for the container.
  const label = (action: 'read' | 'write'): Verdict =>
    isExternal(mount.volume) && stat ? enforcedVerdict(mount.container, stat.label, action) : 'yes';
  const holdsData = !stat || stat.kind === 'directory' || stat.kind === 'file';
  const takesFiles = !['proc', 'sysfs', 'cgroup', 'cgroup2'].includes(valueOf(kernelMountOf(mount))?.fileSystem ?? '');
  return {
    canRead: allOf([readPermissionOf(mount).verdict, device, label('read')]),
    canWrite: allOf([
      holdsData ? writableMount : 'yes',
      writePermissionOf(mount).verdict,
      device,
      label('write'),
      takesFiles ? 'yes' : 'unknown',
    ]),
  };
}

export function isWritingMeant(mount: Mount): boolean {
  const { pod, volume } = mount;
  return (
    mount.declared === 'rw' &&
    (Boolean(volume.claim) ||
      Boolean(volume.host?.type.endsWith('OrCreate')) ||
      pod.spec.securityContext?.fsGroup !== undefined ||
      isSpelledWritable(mount))
  );
}
