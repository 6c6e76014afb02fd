import { isSystemPath, joinPath } from '../../linux/paths.ts';
import type { Permission } from '../../model/access/access.ts';
import { fsGroupEffectOn } from '../../model/access/fs-group.ts';
import { describeIdentity } from '../../model/access/identity.ts';
import { isReadOnlyMount } from '../../model/access/mode.ts';
import { describeStat } from '../../model/access/permission.ts';
import { onNode } from '../../model/node/host-path.ts';
import { subPathText, type Mount } from '../../model/pod/pod.ts';
import { isApiVolume } from '../../model/pod/volume.ts';
import { grantRead, setFsGroup } from '../../remedies/access.ts';
import { valueOf } from '../../shared/fact.ts';
import { shellQuote } from '../../shared/text.ts';
import type { Draft } from '../rule.ts';

/** How `access-denied` and `write-failed` explain a refusal by owner and mode. */

const SHARED_DIRECTORY = /^\/(var(\/(lib|cache|spool|tmp))?|home|root|opt(\/cni(\/.*)?)?|srv|mnt|media|tmp|s?bin)$/;

type Denial = Extract<Permission, { verdict: 'no' }>;

function deniedHostPath(mount: Mount, denial: Denial | undefined): string | undefined {
  const { host } = mount.volume;
  return host && joinPath(host.path, subPathText(mount) ?? '', denial?.item.name ?? '');
}

export function denialNotes(mount: Mount, denial: Denial | undefined): (string | false | undefined)[] {
  const { pod, volume } = mount;
  const effect = valueOf(fsGroupEffectOn(volume, pod));
  const fsGroupNote = pod.spec.securityContext?.fsGroup !== undefined && effect?.applies === false && effect.why;
  if (!denial) return [fsGroupNote];
  const { identity, item, firstProcessMay } = denial;
  const hostPath = deniedHostPath(mount, denial);
  const unnamedFile =
    item.name === undefined && item.stat.kind === 'file' && isApiVolume(volume) && !subPathText(mount);
  const place = hostPath ? onNode(pod, hostPath) : unnamedFile ? 'each key' : joinPath(mount.path, item.name ?? '');
  const verb = hostPath && item.basis === 'derived' ? 'will be created as' : 'is';
  return [
    `${firstProcessMay ? 'its first process may, but another runs' : 'it runs'} as ${describeIdentity(identity)}; ${place} ${verb} ${describeStat(item.stat)}`,
    fsGroupNote,
  ];
}

export function denialAdvice(
  mount: Mount,
  denial: Denial | undefined,
  action: 'read' | 'write',
): Pick<Draft, 'help' | 'onNode' | 'remedy' | 'noPatch'> {
  const { pod, volume } = mount;
  if (isApiVolume(volume)) {
    return {
      help: "set the pod's securityContext.fsGroup, which lets that group read the files",
      remedy: grantRead,
    };
  }
  const effect = valueOf(fsGroupEffectOn(volume, pod));
  if (effect?.applies && volume.claim && pod.spec.securityContext?.fsGroup === undefined) {
    return {
      help: "set the pod's securityContext.fsGroup, which hands this volume to that group",
      remedy: setFsGroup,
    };
  }
  if (
    effect?.applies &&
    volume.sourceType === 'local' &&
    denial &&
    denial.item.stat.gid !== pod.spec.securityContext?.fsGroup
  ) {
    return {
      help: 'stop every pod that uses the claim, and start them again: fsGroup is skipped while another pod has a local volume mounted',
    };
  }
  const noPatch = effect?.applies === false ? effect.why : undefined;
  const hostPath = deniedHostPath(mount, denial);
  const { uid } = denial?.identity ?? {};
  const stat = denial?.item.stat;
  if (stat && hostPath) {
    // The node or another user would lose these to a chown.
    const isOthers =
      isSystemPath(hostPath) ||
      SHARED_DIRECTORY.test(hostPath) ||
      (stat.uid !== 0 && stat.uid !== uid) ||
      isReadOnlyMount(mount);
    const groupMay = stat.gid !== 0 && (stat.mode >> 3) & (action === 'read' && stat.kind !== 'socket' ? 4 : 2);
    if (groupMay && (isOthers || stat.kind !== 'directory'))
      return { help: `add ${stat.gid} to the pod's securityContext.supplementalGroups`, noPatch };
    if (isOthers && stat.uid !== uid) {
      const instead = action === 'write' ? 'mount a directory of its own' : 'open it to a group of the container';
      return { help: `if it needs to ${action} there, ${instead}, or run it as the owner, uid ${stat.uid}`, noPatch };
    }
  }
  if (!hostPath || uid === undefined || !stat) {
    return { help: "change its owner or mode on the storage, so that the container's user has access", noPatch };
  }
  const quoted = shellQuote(hostPath);
  const needed = (action === 'read' ? 0o400 : 0o600) | (stat.kind === 'directory' ? 0o100 : 0);
  const commands = [
    denial?.item.basis === 'derived' && stat.kind === 'directory' && `mkdir -p ${quoted}`,
    stat.uid !== uid && `chown ${uid} ${quoted}`,
    (stat.mode & needed) !== needed && `chmod u+${action === 'read' ? 'r' : 'rw'}X ${quoted}`,
  ];
  return { onNode: commands.filter(Boolean).join(' && '), noPatch };
}
