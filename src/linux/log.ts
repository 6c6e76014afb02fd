/** The line at the end of a failing container's log that blames a path. */
export interface LoggedError {
  readonly line: string;
  readonly error: 'read-only' | 'permission';
  /** As the line gives them; they may be relative. */
  readonly paths: readonly string[];
  /** Undefined where the line does not say. */
  readonly verb?: Verb;
}

export type Verb = 'execute' | 'change-owner' | 'remove' | 'write' | 'read' | 'open';

export const LOG_TAIL_LINES = 100;
/** A program may say a few words more as it exits. */
const LAST_LINES = 3;
const LONGEST_LINE = 240;

const READ_ONLY = /read-only file ?system|\bEROFS\b/i;
const PERMISSION =
  /permission denied|operation not permitted|\bEACCES\b|\bEPERM\b|AccessDeniedException|UnauthorizedAccessException/i;
const STACK_TRACE =
  /^(\s|[}\])]*$|Node\.js v|goroutine \d|created by |[\w./*()-]+\(.*\)$|exit status |Stack trace|#\d|Traceback|note: run with)/;
// oxlint-disable-next-line no-control-regex
const COLOUR = /\u001b\[[0-9;]*m/g;
const QUOTED_PATH = /(?<!\w)(?:\\?"([^"\\]+)\\?"|['‘`]([^'’`]+)['’`])/g;
const BARE_PATH = /(?<![\w/:.'"‘`])\.?\/(?!\/)[^\s:,;'"’`()[\]\\]*/g;
const BEFORE_ERROR = /(?:^|\s)(\/[^:]*?): (?:read-only|permission|operation)/i;

const RELATIVE_PATH =
  /(?:^(?:touch|mkdir|cp|mv|rm|tee|chown|chmod|ln): |\b(?:create|open|mkdir) )([\w.][^\s:]*): (?:read-only|permission|operation)/i;
/** How a shell starts its messages. */
const SCRIPT_AND_LINE = /^\S+: (line )?\d+: /;
const NO_FILE_OPERATION = /\b(listen|bind|dial|connect)\b/;
const HARMLESS_LEVEL = /\b(debug|info|notice|warn|warning)\b["\]:]|level=(debug|info|warn)/i;
const VERBS: readonly (readonly [Verb, RegExp])[] = [
  ['execute', /\bexec\b/],
  ['change-owner', /ch(own|mod|grp)|chang(e|ing) (owner|perm|group)/i],
  ['remove', /\brm\b|renam|remov|unlink/i],
  ['write', /creat|writ|mkdir|touch|\block/i],
  ['read', /\b(cat|ls|read|reading|load|loading)\b/i],
  ['open', /\bopen/i],
];

export function findLoggedError(log: string): LoggedError | undefined {
  const lines = log
    .replace(COLOUR, '')
    .split(/\r?\n/)
    .map((line) => line.slice(0, 4096))
    .filter((line) => READ_ONLY.test(line) || PERMISSION.test(line) || !STACK_TRACE.test(line))
    .slice(-LAST_LINES);
  // A program that went on after a warning did not die of it.
  const errors = lines
    .reverse()
    .flatMap((line, fromEnd) => (fromEnd > 0 && HARMLESS_LEVEL.test(line) ? [] : (errorIn(line) ?? [])));
  return errors.find(({ paths }) => paths.some((path) => path.startsWith('/'))) ?? errors[0];
}

function errorIn(line: string): LoggedError | undefined {
  const errorAt = (text: string): number | undefined => (READ_ONLY.exec(text) ?? PERMISSION.exec(text))?.index;
  const fields = jsonStrings(line) ?? [line.replace(SCRIPT_AND_LINE, '')];
  const text = fields.find((field) => errorAt(field) !== undefined);
  if (text === undefined) return undefined;
  const named = pathsIn(text, errorAt(text) ?? 0);
  const paths = named.length > 0 ? named : fields.filter((field) => field !== text && /^\/\S*$/.test(field));
  if (paths.length === 0) return undefined;
  const readOnly = READ_ONLY.test(text);
  const verb = readOnly ? 'write' : verbIn(text, paths.find((path) => path.startsWith('/')) ?? paths[0] ?? '');
  return { line: excerpt(line, errorAt(line) ?? 0), error: readOnly ? 'read-only' : 'permission', paths, verb };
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

/** Goes by the clause that holds the path, and then by the command that starts the line: `cat: can't open …`. */
function verbIn(text: string, path: string): Verb | undefined {
  const before = text.slice(0, Math.max(0, text.indexOf(path))).replace(BARE_PATH, '');
  const clause = before.split(': ').findLast((part) => /[a-z]/i.test(part)) ?? '';
  const words = `${/^\w+(?=: )/.exec(text)?.[0] ?? ''} ${clause}`;
  return VERBS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** Nearest to the error first: a line often starts with the program's own path. */
function pathsIn(line: string, errorAt: number): string[] {
  const spaced = BEFORE_ERROR.exec(line) ?? RELATIVE_PATH.exec(line);
  const quoted = [...line.matchAll(QUOTED_PATH)].filter(([, double, single = double]) =>
    /^(\/(?!.*: )|[\w.][^\s:]*$)/.test(single ?? ''),
  );
  const found = [...(spaced && !spaced[1]?.includes(' /') ? [spaced] : []), ...quoted, ...line.matchAll(BARE_PATH)].map(
    (match) => ({
      path: match[1] ?? match[2] ?? match[0].replace(/\.$/, ''),
      start: match.index,
      end: match.index + match[0].length,
    }),
  );
  const distance = ({ start, end }: { start: number; end: number }): number =>
    Math.max(0, start - errorAt, errorAt - end);
  const blamed = found.filter(({ end }) => !NO_FILE_OPERATION.test(line.slice(end, Math.max(end, errorAt))));
  return [...new Set(blamed.sort((a, b) => distance(a) - distance(b)).map(({ path }) => path))]
    .filter(Boolean)
    .slice(0, 4);
}

function excerpt(line: string, errorAt: number): string {
  const start = Math.max(0, Math.min(errorAt - LONGEST_LINE / 2, line.length - LONGEST_LINE));
  const end = start + LONGEST_LINE;
  // Joined anew, since a slice would keep the whole log alive.
  return [start > 0 ? '…' : '', line.slice(start, end).trim(), end < line.length ? '…' : ''].join('');
}
