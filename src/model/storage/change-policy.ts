import { valueOf } from '../../shared/fact.ts';
import { fsGroupEffectOn, withFsGroup } from '../access/fs-group.ts';
import { rootOf } from '../pod/contents.ts';
import { subPathText, type Mount } from '../pod/pod.ts';
import { isExternal } from '../pod/volume.ts';

/** Whether the kubelet leaves a volume's files alone at the next start, because its root already suits the fsGroup. */
export function skipsOwnershipWalk(mount: Mount): boolean | undefined {
  const { fsGroup, fsGroupChangePolicy } = mount.pod.spec.securityContext ?? {};
  if (fsGroupChangePolicy !== 'OnRootMismatch' || !isExternal(mount.volume)) return false;
  const root = subPathText(mount) === '' ? valueOf(rootOf(mount))?.stat : undefined;
  return root && root.gid === fsGroup && withFsGroup(root, fsGroup, false).mode === root.mode;
}

/** Whether the pod's fsGroup will open every file of a mount to its group again at the next start. */
export function isWidenedAtStart(mount: Mount): boolean {
  const { pod, volume } = mount;
  const applies = pod.spec.securityContext?.fsGroup !== undefined && valueOf(fsGroupEffectOn(volume, pod))?.applies;
  return applies === true && skipsOwnershipWalk(mount) === false;
}
