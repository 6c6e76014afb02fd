import type { Unknown } from '../shared/fact.ts';
import { byKeys, getOrAdd, groupBy } from '../shared/collections.ts';
import { listOf } from '../shared/text.ts';
import type { Unchecked } from './report.ts';

interface Entry {
  readonly cause: Unknown;
  readonly namespace?: string;
  readonly workload?: string;
  readonly rules: Set<string>;
  readonly things: Set<string>;
  /** Null once there are several. */
  node: string | null | undefined;
}

export interface Omission {
  readonly what: string;
  readonly cause: Unknown;
  readonly rule?: string;
  readonly namespace?: string;
  readonly workload?: string;
  readonly node?: string | null;
  /** Whether the cause lies with the node, so that each node gets an entry. */
  readonly ofNode?: boolean;
}

/** Gathers what could not be checked into one entry for each workload and cause. */
export class Omissions {
  readonly #entries = new Map<string, Entry>();

  add({ what, cause, rule, namespace, workload, node, ofNode }: Omission): void {
    const key = [cause.reason, cause.why, namespace, workload, ofNode ? node : ''].join('\0');
    const entry = getOrAdd(this.#entries, key, () => ({
      cause,
      namespace,
      workload,
      node,
      rules: new Set<string>(),
      things: new Set<string>(),
    }));
    if (entry.node !== node) entry.node = null;
    if (rule) entry.rules.add(rule);
    entry.things.add(what);
  }

  has(cause: Unknown, node: string): boolean {
    return [...this.#entries.values()].some((entry) => entry.cause.why === cause.why && entry.node === node);
  }

  finish(): Unchecked[] {
    const entries = [...this.#entries.values()].map(
      ({ cause, namespace, workload, node, rules, things }): Unchecked => ({
        reason: cause.reason,
        rules: [...rules].sort(),
        namespace,
        workload,
        node: node ?? undefined,
        what: describe([...things]),
        why: cause.why,
      }),
    );
    return entries.sort(
      byKeys(
        (e) => e.reason,
        (e) => e.why,
        (e) => e.namespace,
        (e) => e.workload,
        (e) => e.node,
      ),
    );
  }
}

/** "host path /a" and "host path /b" become "host paths /a and /b". */
function describe(things: readonly string[]): string {
  const kinds = groupBy(things, (thing) => /^(host path|ConfigMap|Secret|claim|volume) /.exec(thing)?.[1] ?? thing);
  const phrases = [...kinds].map(([kind, same]) =>
    same.length > 1 ? `${kind}s ${listOf(same.map((thing) => thing.slice(kind.length + 1)))}` : same[0],
  );
  return things.length > kinds.size ? phrases.join('; ') : listOf(phrases);
}
