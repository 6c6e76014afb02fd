import { posix } from 'node:path';
import type { Process } from './identity.ts';
import type { Records } from './records.ts';

/** Of /proc/PID/stat, counted from after the command's name. */
const START_TIME_FIELD = 19;

/** A row that was cut off has no mark yet, and is dropped. */
export function splitRows(output: string, mark: string): string[][] {
  return output
    .split(`\0${mark}\0`)
    .slice(0, -1)
    .map((row) => row.split('\0'));
}

/** The oldest first. */
export function readProcesses(records: Records): Process[] {
  return records
    .all('process')
    .map(([pid, stat = '', status = '', label = '', directory = '']) => ({
      pid: Number(pid),
      started: Number(stat.split(' ')[START_TIME_FIELD]),
      status,
      label,
      directory,
    }))
    .sort((a, b) => a.started - b.started || a.pid - b.pid);
}

/** Turns the raw output of stat into the rows that `readWalk` takes. A file goes by its path. */
export function toWalkRows(rows: readonly (readonly string[])[]): (readonly string[])[] {
  const links = new Map(
    rows.flatMap(([kind, directory = '', name = '', link = '']) =>
      kind === 'link' ? [[posix.join(directory, name), link] as const] : [],
    ),
  );
  return rows.flatMap((row) => {
    const [kind, path = '', ...fields] = row;
    switch (kind) {
      case 'stat':
        return fileRows(path, fields[0] ?? '', fields[1]);
      case 'names':
        return fields.map((name) => ['entry', path, posix.join(path, name), name.slice('./'.length)]);
      case 'entries':
        return statsIn(path, fields[0]).flatMap(([file, facts]) => fileRows(file, facts, links.get(file)));
      case 'targets':
        return statsIn(path, fields[0]).flatMap(([file, facts]) => [
          ['target', file, `target ${file}`],
          ...fileRows(`target ${file}`, facts),
        ]);
      default:
        return [row];
    }
  });
}

/** Each is "./NAME//FACTS//", and no name holds a slash. */
function statsIn(directory: string, text = ''): [file: string, facts: string][] {
  return [...text.matchAll(/\.\/([^/]+)\/\/([^/]*)\/\//g)].map(([, name = '', facts = '']) => [
    posix.join(directory, name),
    facts,
  ]);
}

function fileRows(file: string, facts: string, link = ''): string[][] {
  const [mode = '', uid = '', gid = '', , label = ''] = facts.split(' ');
  return [
    ['file', file, mode, uid, gid, link],
    ['label', file, label],
  ];
}
