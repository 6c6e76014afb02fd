import { maskCredentials } from '../../shared/mask.ts';
import { errorIn, type ErrorKind } from './errors.ts';
import { operationIn, pathsIn, type Operation } from './paths.ts';

/** A line of a log that tells of a storage error. */
export interface LoggedError {
  /** With credentials masked. */
  readonly line: string;
  readonly error: ErrorKind;
  /** As the line gives them, the likeliest first; they may be relative. */
  readonly paths: readonly string[];
  /** Undefined where the line does not say. */
  readonly verb?: Operation;
  readonly level: Level;
}

export type Level = 'error' | 'harmless' | 'unstated';

const LONGEST_QUOTE = 240;
/** How a shell starts its messages. */
const SCRIPT_AND_LINE = /^\S+: (line )?\d+: /;
const LEVEL =
  /\b(?:level|lvl|severity|s)"?\s*[=:]\s*"?([a-z]+)|\[\s*([a-z]+)\s*\]|\b(debug|info|notice|warn|warning|error|fatal|panic|hint|detail)\b[":]|\b(DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|SEVERE|CRITICAL)\b|^([IWEF])\d{4} /gi;
const GRAVE = /^(e|f|err|error|fatal|panic|crit|critical|emerg|alert|severe)$/i;
const MILD = /^(i|w|d|trace|debug|info|note|notice|warn|warning|hint|detail)$/i;
const LOGFMT_FIELD = /(?:^|\s)[\w.-]+=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g;

/** The first word that is a level counts: a later one belongs to the message. */
export function levelOf(line: string): Level {
  for (const match of line.slice(0, 300).matchAll(LEVEL)) {
    const word = match.slice(1).find(Boolean) ?? '';
    if (GRAVE.test(word)) return 'error';
    if (MILD.test(word)) return 'harmless';
  }
  return 'unstated';
}

export function readLine(raw: string): LoggedError | undefined {
  if (!errorIn(raw)) return undefined;
  const line = maskCredentials(raw);
  const fields = jsonStrings(line) ?? logfmtValues(line) ?? [line.replace(SCRIPT_AND_LINE, '')];
  const text = fields.find((field) => errorIn(field)) ?? line;
  const found = errorIn(text);
  if (!found) return undefined;
  const named = pathsIn(text, found.at);
  const paths = named.length > 0 ? named : fields.filter((field) => field !== text && /^\/\S*$/.test(field));
  // These words are also said of ports, tables and users.
  const needsPath =
    ['permission', 'not-found', 'busy'].includes(found.kind) && !/database file|readonly data/.test(text);
  if (paths.length === 0 && needsPath) return undefined;
  const operation = operationIn(text, paths.find((path) => path.startsWith('/')) ?? paths[0] ?? '');
  const isWrite = (found.kind === 'read-only' && operation !== 'change-owner') || found.kind === 'no-space';
  const quote = excerpt(line, errorIn(line)?.at ?? 0);
  return {
    line: quote,
    error: found.kind,
    paths: paths.map(copyOf),
    verb: isWrite ? 'write' : operation,
    level: levelOf(line),
  };
}

/** The text values of a line of structured log. */
function jsonStrings(line: string): string[] | undefined {
  if (!line.startsWith('{')) return undefined;
  const strings: string[] = [];
  try {
    JSON.parse(line, (_, value: unknown) => (typeof value === 'string' ? strings.push(value) : value));
    return strings;
  } catch {
    return undefined;
  }
}

function logfmtValues(line: string): string[] | undefined {
  if (!/^[\w.-]+=/.test(line)) return undefined;
  return [...line.matchAll(LOGFMT_FIELD)].map(([, quoted, bare = '']) => quoted?.replace(/\\(.)/g, '$1') ?? bare);
}

export function excerpt(line: string, around = 0): string {
  const start = Math.max(0, Math.min(around - LONGEST_QUOTE / 2, line.length - LONGEST_QUOTE));
  const end = start + LONGEST_QUOTE;
  return copyOf(`${start > 0 ? '…' : ''}${line.slice(start, end).trim()}${end < line.length ? '…' : ''}`);
}

/** A slice would keep the whole log alive. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
