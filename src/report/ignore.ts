import picomatch from 'picomatch';
import { memoize } from '../shared/collections.ts';
import { valueOf } from '../shared/fact.ts';
import { cleanPath } from '../linux/paths.ts';
import type { Pod } from '../model/pod/pod.ts';

export interface Ignore {
  readonly rule: string;
  /** Empty for any. */
  readonly container: string;
  readonly path: string;
}

/** Reads `RULE[:CONTAINER[:PATH]],…`. Users store this in annotations, so whatever reads today must always read. */
export function parseIgnores(text: string | undefined): Ignore[] {
  const entries = (text ?? '').split(/[,\n]/).map((entry) => entry.trim());
  return entries.filter(Boolean).map((entry) => {
    const [rule = '', container = '', ...path] = entry.split(':');
    return { rule: rule.trim(), container: container.trim(), path: path.join(':').trim() };
  });
}

/** From the pod or its template, and from its workload. */
export function ignoresOf({ shape, workload }: Pod): Ignore[] {
  return [...parseIgnores(shape.ignore), ...(shape.planned ? [] : parseIgnores(valueOf(workload.info)?.ignore))];
}

const matcherOf = memoize(({ rule, container, path }: Ignore) => ({
  rule: globTest(rule),
  container: globTest(container || '*'),
  path: globTest(path.startsWith('*') ? path : cleanPath(path)),
}));

/** `*` also crosses slashes. What was written as plain text before there were globs still matches itself. */
export function globTest(glob: string): (text: string) => boolean {
  const matches = isGlob(glob)
    ? picomatch(glob, { bash: true, dot: true, nobrace: true, noextglob: true, nonegate: true })
    : undefined;
  return (text) => text === glob || glob === '*' || (matches?.(text) ?? false);
}

/** An annotation is anyone's text, and each further star multiplies the time that a match can take. */
function isGlob(text: string): boolean {
  return /[*?[]/.test(text) && text.length <= 256 && text.split(/\*+/).length <= 5;
}

export function silences(ignore: Ignore, found: { rule: { id: string }; container?: string; path?: string }): boolean {
  const { rule, container, path } = matcherOf(ignore);
  const isAtPath = !ignore.path || (found.path !== undefined && path(cleanPath(found.path)));
  return rule(found.rule.id) && container(found.container ?? '') && isAtPath;
}

export function ignoreText({ rule, container, path }: Ignore): string {
  return [rule, container, path].join(':').replace(/:+$/, '');
}
