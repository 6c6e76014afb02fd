import type { FileStat } from '../../linux/observation.ts';
import { unknown, valueOf, type Unknown } from '../../shared/fact.ts';
import { lookInside } from '../node/observed.ts';
import { fileSystemOf, isOnNfs, serverAccessOf } from '../node/storage.ts';
import type { Mount } from '../pod/pod.ts';
import { identitiesOf, type Identity } from './identity.ts';
import { permits, type Action, type Verdict } from './permission.ts';

/** Where a server decides, owner and mode are only evidence: it may map any user to another, or export read-only. */

const STRANGER: Identity = { uid: -1, gid: -1, groups: [], capabilities: [], mayBeRoot: false, basis: 'derived' };

const MAY_MAP = unknown(
  'unsupported',
  "owner and mode say no, but the file system's server decides and may map users, as an EFS access point does; try it in the container",
);
const MAY_REFUSE = unknown(
  'unsupported',
  'the NFS server decides, and may export read-only or map users; try it in the container',
);

export function isOpenToAll(stat: FileStat, action: Action): boolean {
  return permits(STRANGER, stat, action) === 'yes';
}

/** Whether the kernel leaves the check of owner and mode to a server or a daemon. */
function leavesCheckToServer(mount: Mount): boolean {
  if (isOnNfs(mount)) return true;
  const { fileSystem = '', superOptions = [] } = fileSystemOf(mount) ?? {};
  if (/^fuse\b/.test(fileSystem)) return !superOptions.includes('default_permissions');
  return /^(cifs|smb)/.test(fileSystem) && superOptions.includes('noperm');
}

function rootStatOf(mount: Mount): FileStat | undefined {
  const walk = valueOf(lookInside(mount));
  return walk?.end === 'found' ? walk.stat : undefined;
}

/** No mapping of users explains a refusal to write where everybody may. */
export function isExportedReadOnly(mount: Mount): boolean {
  const stat = rootStatOf(mount);
  return serverAccessOf(mount)?.write === false && stat !== undefined && !stat.acl && isOpenToAll(stat, 'write');
}

/** The server's word on the mounted directory, where it was given for the very user of the container. */
export function serverWordOn(mount: Mount, action: 'read' | 'write'): boolean | undefined {
  const [answer, stat] = [serverAccessOf(mount), rootStatOf(mount)];
  if (!answer || !stat) return undefined;
  const identities = identitiesOf(mount.container);
  if (!identities.every(({ uid }) => uid === answer.uid)) return undefined;
  // The debug pod asked without the container's groups.
  const askedFromNode = mount.pod.observation.state === 'known';
  const inGroup = identities.some(({ gid, groups }) => stat.gid !== 0 && [gid, ...groups].includes(stat.gid));
  return askedFromNode && inGroup && !answer[action] ? undefined : answer[action];
}

/** What stands of a verdict by owner and mode on a file in the mount. */
export function asServed(mount: Mount, stat: FileStat, action: Action, byMode: Verdict): Verdict | Unknown {
  if (!leavesCheckToServer(mount)) return byMode;
  const isRoot = stat === rootStatOf(mount) && action !== 'search';
  const word = isRoot ? serverWordOn(mount, action) : undefined;
  if (word !== undefined) return word ? 'yes' : 'no';
  const answer = serverAccessOf(mount);
  if (byMode === 'no') {
    // A server that turns root away does not take everybody for the owner.
    const top = rootStatOf(mount);
    const mapsNobodyToOwner = answer?.uid === 0 && !answer.write && top !== undefined && (top.mode & 0o200) !== 0;
    const refusesRoot = action === 'write' || answer?.read === false;
    return mapsNobodyToOwner && refusesRoot ? 'no' : MAY_MAP;
  }
  if (action !== 'write' || !isOnNfs(mount) || answer?.write) return byMode;
  return byMode === 'yes' ? MAY_REFUSE : byMode;
}
