import { csiDrivers } from '../../facts/api/csi.ts';
import { isWithin, joinPath } from '../../linux/paths.ts';
import { known, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { isRemote } from '../access/access.ts';
import { levelOf, sameCategories } from '../node/selinux.ts';
import { driverOf, fileSystemOf, isOnNfs } from '../node/storage.ts';
import { migratedDriverOf } from '../pod/migration.ts';
import { sharersOf } from '../pod/neighbours.ts';
import { subPathText, type Mount } from '../pod/pod.ts';

/**
 * A claim gets a pod's SELinux label in one of two ways: the runtime relabels its files, or the kubelet mounts it with
 * `-o context=`. From pkg/volume/util/selinux.go and the kubelet's volume manager.
 */

export interface LabelClash {
  /** Two containers of one pod, two pods that need the one mount of a node, or two that relabel the same files. */
  readonly over: 'pod' | 'mount' | 'files';
  readonly other: Mount;
}

const FILE_SHARE_DRIVERS =
  /^(smb\.csi\.k8s\.io|file\.csi\.azure\.com|gcsfuse\.csi\.storage\.gke\.io|s3\.csi\.aws\.com)$/;

/** Such a file system shows one label on all its files, and refuses to change it. */
export function hasContextOption(mount: Mount): boolean {
  const options = fileSystemOf(mount)?.superOptions ?? valueOf(mount.volume.claim?.persistentVolume)?.mountOptions;
  return options?.some((option) => option.startsWith('context=')) ?? false;
}

/** The kubelet has a CSI volume relabelled if it is mounted with `seclabel`, which file shares seldom are. */
function isRelabelled(mount: Mount): boolean {
  const { sourceType } = mount.volume;
  if (sourceType === 'nfs' || sourceType === 'hostPath' || hasContextOption(mount)) return false;
  if (fileSystemOf(mount)?.superOptions.includes('seclabel')) return true;
  return !isOnNfs(mount) && !isRemote(mount) && !FILE_SHARE_DRIVERS.test(driverOf(mount) ?? '');
}

function takesContextOption(mount: Mount): Known<boolean> | Unknown {
  const { pod, volume } = mount;
  const name = driverOf(mount) ?? migratedDriverOf(volume, pod);
  if (name === undefined) return known(volume.sourceType === 'iscsi' || volume.sourceType === 'fc');
  const driver = pod.facts.get(csiDrivers, name);
  return driver.state === 'unknown' ? driver : known(valueOf(driver)?.seLinuxMount === true);
}

/** Whether the kubelet's gates make it refuse a second label for a claim of these access modes. */
function allowsOneLabel({ pod: { kubelet }, volume }: Mount): Known<boolean> | Unknown {
  const modes = valueOf(volume.claim?.persistentVolume)?.spec.accessModes ?? valueOf(volume.claim?.info)?.accessModes;
  const base = 'SELinuxMountReadWriteOncePod';
  const needed = modes?.join() === 'ReadWriteOncePod' ? ([base] as const) : (['SELinuxMount', base] as const);
  for (const name of needed) {
    const gate = kubelet.gate(name);
    if (gate.state === 'unknown') return gate;
    if (!gate.value.enabled) return known(false);
  }
  return known(true);
}

/** The level that the kubelet would mount a volume with. It compares these as text. */
export function mountLevelOf({ pod, volume }: Mount): string | undefined {
  const asksToRelabel = pod.spec.securityContext?.seLinuxChangePolicy === 'Recursive';
  if (asksToRelabel && valueOf(pod.kubelet.gate('SELinuxChangePolicy'))?.enabled !== false) return undefined;
  const users = pod.mounts.filter((each) => each.volume === volume);
  return users.map(({ container }) => levelOf(container)).find(Boolean);
}

function runTogether(one: Mount, other: Mount): boolean {
  const bothRun = [one, other].every(({ container }) => container.state.phase === 'running');
  return bothRun && one.pod.subject.node === other.pod.subject.node;
}

/** The runtime relabels only the subPath. */
function overlap(one: Mount, other: Mount): boolean {
  const [a, b] = [joinPath('/', subPathText(one) ?? ''), joinPath('/', subPathText(other) ?? '')];
  return isWithin(a, b) || isWithin(b, a);
}

/** Nothing is read for a container without a level, and no gate unless two labels differ. */
export function labelClashOf(mount: Mount): Known<LabelClash | undefined> | Unknown {
  const { pod, volume, container } = mount;
  const level = levelOf(container);
  if (!level) return known(undefined);
  const sibling = pod.mounts.find((each) => each.volume === volume && (levelOf(each.container) || level) !== level);
  if (sibling && valueOf(allowsOneLabel(mount))) return known({ over: 'pod', other: sibling });

  const relabelled = isRelabelled(mount);
  const sharers = relabelled || valueOf(takesContextOption(mount)) ? sharersOf(mount) : [];
  const rival = sharers.find((other) => mountLevelOf(other) !== mountLevelOf(mount) && !runTogether(mount, other));
  const byOption = rival ? isMountedByLabel(mount) : known(false);
  if (rival && valueOf(byOption)) return known({ over: 'mount', other: rival });

  const other = sharers.find(
    (each) => relabelled && !sameCategories(level, levelOf(each.container) ?? level) && overlap(mount, each),
  );
  if (other) return known({ over: 'files', other });
  return byOption.state === 'unknown' ? byOption : known(undefined);
}

function isMountedByLabel(mount: Mount): Known<boolean> | Unknown {
  const takes = takesContextOption(mount);
  if (valueOf(takes) === false) return takes;
  const gates = allowsOneLabel(mount);
  return valueOf(gates) ? takes : gates;
}
