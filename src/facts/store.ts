import { getOrAdd, memoize, unique } from '../shared/collections.ts';
import { known, unknown, type Fact } from '../shared/fact.ts';
import type { FactKind, Key } from './kind.ts';

const PENDING = unknown('unsupported', 'it has not been read yet');

/** For a reader that would otherwise fall back on something costlier. */
export function isPending(fact: Fact<unknown> | undefined): boolean {
  return fact === PENDING;
}

/** Counts for every store. Attempts are synchronous, so what it gains during one belongs to that one. */
let misses = 0;

/** Like `memoize`, but it forgets a result that rests on a pending read, which the next reader must meet too. */
export function derive<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => {
    if (results.has(key)) return results.get(key) as V;
    const before = misses;
    const result = compute(key);
    if (misses === before) results.set(key, result);
    return result;
  };
}

/** A cluster, files, or files in front of a cluster. It gives one answer for each key, in their order. */
export interface FactSource {
  fetch<T>(kind: FactKind<T>, keys: readonly Key[]): Promise<Fact<T>[]>;
}

type AnyKind = FactKind<unknown>;

/** What is known so far. Reading anything else asks for it, and gives a stand-in until it has been fetched. */
export class Facts {
  readonly #known = new Map<AnyKind, Map<string, Fact<unknown>>>();
  readonly #asked = new Map<AnyKind, Map<string, Key>>();
  #guarded: [AnyKind, Key][] = [];
  #attempts = 0;

  /** For a view: the store that it reads, and for which file. */
  #view: { readonly store: Facts; readonly from: string } | undefined;

  /** A view for reading, in which a name means what it means in this file. */
  seenFrom(from: string): Facts {
    const view = new Facts();
    view.#view = { store: this, from };
    return view;
  }

  get<T>(kind: FactKind<T>, name = '', namespace = ''): Fact<T> {
    const from = this.#view?.from;
    return (this.#view?.store ?? this).#read(
      kind,
      name && namespace && from ? { name, namespace, from } : { name, namespace },
    );
  }

  #read<T>(kind: FactKind<T>, key: Key): Fact<T> {
    const { name, namespace } = key;
    const fact = this.#known.get(kind)?.get(slotOf(key));
    if (fact) return fact as Fact<T>;
    if (this.#attempts === 0) throw new Error(`a fact about "${namespace}/${name}" was read where nothing fetches it`);
    misses++;
    if (kind.guarded) this.#guarded.push([kind, key]);
    else this.#ask(kind, key);
    return PENDING;
  }

  set<T>(kind: FactKind<T>, key: Key, fact: Fact<T>): void {
    getOrAdd(this.#known, kind, () => new Map()).set(slotOf(key), fact);
  }

  /** Runs `read`, whose result counts only if it is `settled`: if it met nothing pending. */
  attempt<T>(read: () => T): { result: T; settled: boolean } {
    if (this.#view) return this.#view.store.attempt(read);
    const before = misses;
    this.#attempts++;
    try {
      const result = read();
      const isLastInLine = this.#attempts === 1 && misses - before === this.#guarded.length;
      if (isLastInLine) for (const [kind, key] of this.#guarded) this.#ask(kind, key);
      return { result, settled: misses === before };
    } finally {
      if (--this.#attempts === 0) this.#guarded = [];
    }
  }

  get pending(): number {
    return [...this.#asked.values()].reduce((sum, keys) => sum + keys.size, 0);
  }

  /** Fetches all that was asked for, the kinds side by side. */
  async fetch(source: FactSource): Promise<void> {
    const batches = [...this.#asked].map(([kind, keys]) => ({ kind, keys: [...keys.values()] }));
    this.#asked.clear();
    await Promise.all(
      batches.map(async ({ kind, keys }) => {
        const answers = await source.fetch(kind, keys);
        for (const [index, key] of keys.entries()) {
          const answer = answers[index];
          if (!answer) throw new Error(`nothing answered the read of "${key.namespace}/${key.name}"`);
          this.set(kind, key, answer);
        }
      }),
    );
  }

  /** Repeats `read` until it has all that it asks for. */
  async settle<T>(source: FactSource, read: () => T): Promise<T> {
    for (;;) {
      const { result, settled } = this.attempt(read);
      if (settled) return result;
      await this.fetch(source);
    }
  }

  #ask(kind: AnyKind, key: Key): void {
    getOrAdd(this.#asked, kind, () => new Map()).set(slotOf(key), key);
  }
}

function slotOf({ name, namespace, from }: Key): string {
  return from === undefined ? `${namespace}/${name}` : `${namespace}/${name}\0${from}`;
}

/** Finds the items of a list fact by key. The index is built once for each list. */
export function indexOf<T>(
  list: FactKind<readonly T[]>,
  keysOf: (item: T) => readonly string[],
): (facts: Facts, key: string, namespace?: string) => Fact<readonly T[]> {
  const indexed = memoize((items: readonly T[]) => {
    const index = new Map<string, T[]>();
    for (const item of items) for (const key of unique(keysOf(item))) getOrAdd(index, key, () => []).push(item);
    return index;
  });
  return (facts, key, namespace) => {
    const all = facts.get(list, '', namespace);
    return all.state === 'known' ? known(indexed(all.value).get(key) ?? []) : all;
  };
}
