import type { Unknown } from '../../shared/fact.ts';
import { octal } from '../../shared/text.ts';
import type { Identity } from './identity.ts';
import { OVERFLOW_ID, type FileKind, type FileStat } from '../../linux/observation.ts';

export type Verdict = 'yes' | 'no' | 'unknown';
export type Action = 'read' | 'write' | 'search';

export function allOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes('no') ? 'no' : verdicts.includes('unknown') ? 'unknown' : 'yes';
}

/** A verdict that, where it is unknown, says why. */
export type Answer = 'yes' | 'no' | Unknown;

export function verdictOf(answers: readonly Answer[]): Verdict {
  return allOf(answers.map((answer) => (typeof answer === 'string' ? answer : 'unknown')));
}

function bitsFor(action: Action, kind: FileKind): number {
  if (action === 'search') return 1;
  // A socket is used by connecting to it, which takes write permission.
  const bits = action === 'write' || kind === 'socket' ? 2 : 4;
  return kind === 'directory' ? bits | 1 : bits;
}

/** Whether a file's owner and group both exist in the process's user namespace. */
export function isMapped({ userNamespace }: Identity, stat: FileStat): Verdict {
  const highest = Math.max(stat.uid, stat.gid);
  // Every namespace maps the ids below that one.
  if (!userNamespace || highest < OVERFLOW_ID) return 'yes';
  if (userNamespace.mappedIds === undefined) return 'unknown';
  return highest < userNamespace.mappedIds ? 'yes' : 'no';
}

/** The kernel's check of owner and mode, tried for every user that the identity may stand for. */
export function permits(identity: Identity, stat: FileStat, action: Action): Verdict {
  const bits = bitsFor(action, stat.kind);
  const ifMapped = hasBits(identity, stat, bits);
  const mapped = isMapped(identity, stat);
  if (mapped === 'yes') return ifMapped;
  // No capability counts on such a file, and the kernel refuses every write to it.
  const ifUnmapped = bits & 2 ? 'no' : hasBits({ ...identity, capabilities: [] }, stat, bits);
  return mapped === 'no' || ifUnmapped === ifMapped ? ifUnmapped : 'unknown';
}

function hasBits(identity: Identity, stat: FileStat, bits: number): Verdict {
  const allows = (shift: number): boolean => ((stat.mode >> shift) & bits) === bits;
  const { uid, gid, groups, capabilities, mayBeRoot } = identity;
  const overrides = capabilities.includes('DAC_OVERRIDE') || (!(bits & 2) && capabilities.includes('DAC_READ_SEARCH'));

  const inGroup = gid === stat.gid || groups.includes(stat.gid);
  const asStranger = inGroup ? [allows(3)] : gid === undefined ? [allows(3), allows(0)] : [allows(0)];
  const asUser = (user: number): boolean[] => (user === stat.uid ? [allows(6)] : asStranger);
  const outcomes =
    uid === undefined
      ? [...(mayBeRoot ? (overrides ? [true] : asUser(0)) : []), ...(stat.uid === 0 ? [] : [allows(6)]), ...asStranger]
      : overrides
        ? [true]
        : asUser(uid);
  if (outcomes.every(Boolean)) return 'yes';
  return outcomes.some(Boolean) || stat.acl ? 'unknown' : 'no';
}

const KIND_NAMES: Readonly<Record<FileKind, string>> = {
  directory: 'directory',
  file: 'file',
  socket: 'socket',
  'char-device': 'character device',
  'block-device': 'block device',
  fifo: 'named pipe',
  symlink: 'link',
};

export function kindName(kind: FileKind): string {
  return KIND_NAMES[kind];
}

/** "root:root 0755" */
export function ownerAndMode({ uid, gid, mode }: FileStat): string {
  return `${uid || 'root'}:${gid || 'root'} ${octal(mode)}`;
}

/** "a directory, root:root 0755" */
export function describeStat(stat: FileStat): string {
  return `a ${kindName(stat.kind)}, ${ownerAndMode(stat)}`;
}
