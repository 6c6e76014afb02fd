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

export function isIgnored(
  ignores: readonly Ignore[],
  found: { rule: { id: string }; container?: string; path?: string },
): boolean {
  return ignores.some(
    ({ rule, container, path }) =>
      rule === found.rule.id &&
      (!container || container === found.container) &&
      (!path || (found.path !== undefined && cleanPath(path) === cleanPath(found.path))),
  );
}
