import { OVERFLOW_ID, type ProcessIdentity, type RunningProgram } from '../../linux/observation.ts';

/** By their bit in CapEff. */
const FILE_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'DAC_READ_SEARCH', 'FOWNER'];

/** From an id on the node to the same id in a container. */
export type IdMap = (id: number) => number | undefined;

export interface IdMaps {
  readonly uid: IdMap;
  readonly gid: IdMap;
}

export const SAME_IDS: IdMaps = { uid: (id) => id, gid: (id) => id };

export interface Process {
  /** Lines of /proc/PID/status. */
  readonly status: string;
  /** /proc/PID/attr/current */
  readonly label: string;
  /** Where /proc/PID/cwd leads. Only its own user may read that, so the debug pod cannot. */
  readonly directory?: string;
}

export function parseId(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,10}$/.test(text) ? Number(text) : undefined;
}

/** AppArmor and Smack use the same files for labels of their own. */
export function selinuxLabel(text: string | undefined): string | undefined {
  return text !== undefined && /^[\w.-]+:[\w.-]+:[\w.-]+(:[\w.,:-]+)?$/.test(text) ? text : undefined;
}

/** The first id inside, the first outside, and their number. */
function parseRange(line: string): (number | undefined)[] {
  return line.trim().split(/\s+/).map(parseId);
}

/** From the lines of /proc/PID/uid_map or gid_map. A kernel without user namespaces has neither. */
export function parseIdMap(lines: readonly string[]): IdMap {
  if (lines.length === 0) return (id) => id;
  const ranges = lines.map(parseRange);
  return (id) => {
    for (const [inside, outside, count] of ranges) {
      if (inside === undefined || outside === undefined || count === undefined) continue;
      if (id >= outside && id < outside + count) return inside + id - outside;
    }
    return undefined;
  };
}

/** From the lines of uid_map. The kubelet gives a pod one range, which starts at 0. */
export function countMappedIds([line = '', ...others]: readonly string[]): number | undefined {
  const [inside, , count] = parseRange(line);
  return inside === 0 && others.length === 0 ? count : undefined;
}

export function distinctIdentities(processes: readonly Process[], maps: IdMaps): ProcessIdentity[] {
  const identities = processes.flatMap((process) => parseIdentity(process, maps) ?? []);
  return [...new Map(identities.map((identity) => [JSON.stringify(identity), identity])).values()];
}

export function distinctPrograms(processes: readonly Process[]): RunningProgram[] {
  const programs = new Map<string, RunningProgram>();
  for (const process of processes) {
    const name = /^Name:\t([^\n]+)/.exec(process.status)?.[1];
    if (name === undefined || !parseIdentity(process, SAME_IDS)) continue;
    const { directory = '' } = process;
    const exists = directory.startsWith('/') && !directory.endsWith(' (deleted)');
    programs.set(`${name}\0${directory}`, exists ? { name, directory } : { name });
  }
  return [...programs.values()];
}

function parseIdentity({ status, label }: Process, maps: IdMaps): ProcessIdentity | undefined {
  // Only a newline ends a line: a process chooses its own name, and the kernel escapes nothing else in it.
  const lines = status.split('\n');
  const words = (key: string): string[] | undefined =>
    lines
      .find((line) => line.startsWith(`${key}:`))
      ?.slice(key.length + 1)
      .split(/[ \t]+/)
      .filter(Boolean);

  // The runtime is root for a moment on its way into a container, as for an exec probe.
  if (words('State')?.[0] === 'Z' || words('Name')?.[0]?.startsWith('runc:[')) return undefined;
  const uid = parseId(words('Uid')?.[3]);
  const gid = parseId(words('Gid')?.[3]);
  const groups = words('Groups')?.map(parseId);
  const effective = words('CapEff')?.[0] ?? '';
  if (uid === undefined || gid === undefined || !/^[0-9a-f]{16}$/.test(effective)) return undefined;
  if (!groups?.every((group) => group !== undefined)) return undefined;

  const bits = parseInt(effective.slice(-1), 16);
  const selinux = selinuxLabel(label);
  return {
    uid: maps.uid(uid) ?? OVERFLOW_ID,
    gid: maps.gid(gid) ?? OVERFLOW_ID,
    groups: groups.map((group) => maps.gid(group) ?? OVERFLOW_ID),
    capabilities: FILE_CAPABILITIES.filter((_, bit) => bits & (1 << bit)),
    ...(selinux !== undefined && { label: selinux }),
  };
}
