import { isAbsolute, sep } from 'node:path';
import type { Finding, Unchecked } from '../../report.ts';

export interface FilePlace {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly outputLine?: number;
}

export function findingLines({ workload, message, notes, help }: Finding): string[] {
  return [`${workload}: ${message}`, ...notes.map((note) => `note: ${note}`), ...(help ? [`help: ${help}`] : [])];
}

export function uncheckedText({ workload, what, why }: Unchecked): string {
  return `unchecked: ${what}${workload ? ` of ${workload}` : ''}: ${why}`;
}

/** As a code host wants it. A line of rendered text is none of its template's, so that is marked at its top. */
export function placeInRepository({ file, line, column, outputLine }: FilePlace): FilePlace {
  const parts = file.split(sep).filter((part) => part !== '.');
  const path = isAbsolute(file) ? file : parts.join('/');
  return outputLine === undefined ? { file: path, line, column } : { file: path, line: 1 };
}
