export type Operation = 'execute' | 'change-owner' | 'remove' | 'write' | 'read' | 'open';

const QUOTED_PATH = /(?<!\w)(?:\\?"([^"\\]+)\\?"|['‘`]([^'’`]+)['’`])/g;
const BARE_PATH = /(?<![\w/:.'"‘`])\.?\/(?!\/)[^\s:,;'"’`()[\]\\]*/g;
const ERROR = 'read-only|permission|operation|no space|no such|not a dir|is a dir|device or|disk quota';
const BEFORE_ERROR = new RegExp(`(?:^|\\s)(/[^:()]*?): (?:${ERROR})`, 'i');
const RELATIVE_PATH = new RegExp(
  `(?:^(?:touch|mkdir|cp|mv|rm|tee|chown|chmod|ln): |\\b(?:create|open|mkdir|write) )([\\w.][^\\s:]*): (?:${ERROR})`,
  'i',
);
const NO_FILE_OPERATION = /\b(listen|bind|dial|connect)\b/;
const OPERATIONS: readonly (readonly [Operation, RegExp])[] = [
  ['execute', /\bexec\b/],
  ['change-owner', /ch(own|mod|grp)|chang(e|ing) (owner|perm|group)/i],
  ['remove', /\brm\b|renam|remov|unlink/i],
  ['write', /creat|writ|mkdir|touch|\block/i],
  ['read', /\b(cat|ls|read|reading|load|loading)\b/i],
  ['open', /\bopen/i],
];
const SAYS_WRITING = /\bfor (saving|writing)\b|writ(e)?able|readonly database|read-only directory/i;

/** Goes by the clause that holds the path, and then by the command that starts the line: `cat: can't open …`. */
export function operationIn(text: string, path: string): Operation | undefined {
  if (SAYS_WRITING.test(text)) return 'write';
  const before = text.slice(0, Math.max(0, text.indexOf(path))).replace(BARE_PATH, '');
  const clause = before.split(': ').findLast((part) => /[a-z]/i.test(part)) ?? '';
  const words = `${/^[\w:]+(?=: )/.exec(text)?.[0] ?? ''} ${clause}`;
  return OPERATIONS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** Nearest to the error first: a line often starts with the program's own path. */
export function pathsIn(line: string, errorAt: number): string[] {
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
