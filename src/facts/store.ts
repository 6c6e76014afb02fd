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
let attempts = 0;

/** A part of a pod's model. It holds what is derived from it, since a WeakMap would keep every model alive for long. */
export interface Deriving {
  readonly derived: Map<unknown, unknown>;
}

/** A result that rests on a pending read, and so holds only for the attempt that made it. */
class Provisional {
  readonly attempt = attempts;
  readonly result: unknown;

  constructor(result: unknown) {
    this.result = result;
  }
}

/** Like `memoize`, but a result that rests on a pending read is forgotten with its attempt. */
export function derive<K extends Deriving, V>(compute: (key: K) => V): (key: K) => V {
  return (key) => {
    const kept = key.derived.get(compute);
    if (!(kept instanceof Provisional)) {
      if (kept !== undefined || key.derived.has(compute)) return kept as V;
    } else if (kept.attempt === attempts) {
      misses++;
      return kept.result as V;
    }
    const before = misses;
    const result = compute(key);
    key.derived.set(compute, misses === before ? result : new Provisional(result));
    return result;
  };
}

/** A cluster, files, or files in front of a cluster. */
export interface FactSource {
  /** One answer for each key, in their order. */
  fetch<T>(kind: FactKind<T>, keys: readonly Key[]): Promise<Fact<T>[]>;
  /** The answer, where it takes no request. That saves its reader a second attempt. */
  atHand?<T>(kind: FactKind<T>, key: Key): Fact<T> | undefined;
}

type AnyKind = FactKind<unknown>;

/** Thrown through an attempt that is given up. Not an Error, since it needs no stack. */
const GIVEN_UP = Symbol('given up');
/** This many attempts that lack one kind of fact have asked for whatever else is commonly needed. */
const ENOUGH_WAITING = 32;

export interface Attempt<T> {
  readonly result?: T;
  /** Whether it met nothing pending. Only then does its result count. */
  readonly settled: boolean;
  /** Whether all that it lacks, if anything, is a node's to answer. */
  readonly hasApiFacts: boolean;
}

/** What is known so far. Reading anything else asks for it, and gives a stand-in until it has been fetched. */
export class Facts {
  /** By kind, namespace and slot. */
  readonly #known = new Map<AnyKind, Map<string, Map<string, Fact<unknown>>>>();
  readonly #asked = new Map<AnyKind, Map<string, Key>>();
  /** By kind, how many attempts have lacked it since the last fetch. */
  readonly #waiting = new Map<AnyKind, number>();
  /** The kinds at which attempts have been given up since then. */
  readonly #blocking = new Set<AnyKind>();
  #attempt: { source?: FactSource; mayGiveUp: boolean; lacking: Set<AnyKind>; guarded: [AnyKind, Key][] } | undefined;

  /** For a view: the store that it reads, and for which file. */
  #view: { readonly store: Facts; readonly from: string } | undefined;

  /** A view for reading, in which a name means what it means in this file. */
  seenFrom(from: string): Facts {
    const view = new Facts();
    view.#view = { store: this, from };
    return view;
  }

  get<T>(kind: FactKind<T>, name = '', namespace = ''): Fact<T> {
    const store = this.#view?.store ?? this;
    const from = name && namespace ? this.#view?.from : undefined;
    const fact = store.#known.get(kind)?.get(namespace)?.get(slotOf(name, from));
    return (fact as Fact<T> | undefined) ?? store.#miss(kind, from ? { name, namespace, from } : { name, namespace });
  }

  /** What is known already. It asks for nothing. */
  peek<T>(kind: FactKind<T>, name = '', namespace = ''): Fact<T> | undefined {
    return this.#known.get(kind)?.get(namespace)?.get(name) as Fact<T> | undefined;
  }

  #miss<T>(kind: FactKind<T>, key: Key): Fact<T> {
    const attempt = this.#attempt;
    if (!attempt) throw new Error(`a fact about "${key.namespace}/${key.name}" was read where nothing fetches it`);
    const ready = attempt.source?.atHand?.(kind, key);
    if (ready) {
      this.set(kind, key, ready);
      return ready;
    }
    misses++;
    if (kind.guarded) {
      attempt.guarded.push([kind, key]);
      return PENDING;
    }
    this.#ask(kind, key);
    if (kind.onNode) return PENDING;
    attempt.lacking.add(kind);
    if (!attempt.mayGiveUp || (this.#waiting.get(kind) ?? 0) < ENOUGH_WAITING) return PENDING;
    this.#blocking.add(kind);
    throw GIVEN_UP;
  }

  set<T>(kind: FactKind<T>, { name, namespace, from }: Key, fact: Fact<T>): void {
    const byNamespace = getOrAdd(this.#known, kind, () => new Map<string, Map<string, Fact<unknown>>>());
    getOrAdd(byNamespace, namespace, () => new Map<string, Fact<unknown>>()).set(slotOf(name, from), fact);
  }

  /**
   * Runs `read`, whose result counts only if it is `settled`: if it met nothing pending. With `mayGiveUp`, it ends
   * with no result at the first fact of a kind that many others wait for, since the rest would be run for nothing.
   */
  attempt<T>(read: () => T, source?: FactSource, mayGiveUp = false): Attempt<T> {
    const missesBefore = misses;
    attempts++;
    const lacking = new Set<AnyKind>();
    const guarded: [AnyKind, Key][] = [];
    this.#attempt = { source, mayGiveUp, lacking, guarded };
    try {
      const result = read();
      if (lacking.size === 0) for (const [kind, key] of guarded) this.#ask(kind, key);
      return { result, settled: misses === missesBefore, hasApiFacts: lacking.size + guarded.length === 0 };
    } catch (thrown) {
      if (thrown !== GIVEN_UP) throw thrown;
      return { settled: false, hasApiFacts: false };
    } finally {
      this.#attempt = undefined;
      for (const kind of lacking) this.#waiting.set(kind, (this.#waiting.get(kind) ?? 0) + 1);
    }
  }

  /** Everything that is known, of all kinds or of some. */
  *entries(
    isWanted: (kind: AnyKind) => boolean = () => true,
  ): Iterable<{ kind: AnyKind; key: Key; fact: Fact<unknown> }> {
    for (const [kind, byNamespace] of this.#known) {
      for (const [namespace, bySlot] of isWanted(kind) ? byNamespace : []) {
        for (const [slot, fact] of bySlot) {
          const [name = '', from] = slot.split(SLOT_SEPARATOR);
          yield { kind, key: { name, namespace, from }, fact };
        }
      }
    }
  }

  get pending(): number {
    return [...this.#asked.values()].reduce((sum, keys) => sum + keys.size, 0);
  }

  /** Fetches what was asked for, the kinds side by side. */
  async fetch(source: FactSource): Promise<void> {
    // Attempts that were given up have yet to ask for the other kinds, and one large batch is cheaper than two.
    const isDue = (kind: AnyKind): boolean =>
      this.#blocking.size === 0 || this.#blocking.has(kind) || kind.atHand !== undefined || kind.guarded === true;
    // A round on a node is costly, so it waits for the API's answers, which may lead to further questions.
    const isNodesTurn = [...this.#asked.keys()].every(({ onNode }) => onNode);
    const batches = [...this.#asked]
      .filter(([kind]) => (kind.onNode ? isNodesTurn : isDue(kind)))
      .map(([kind, keys]) => ({ kind, keys: [...keys.values()] }));
    this.#asked.clear();
    this.#waiting.clear();
    this.#blocking.clear();
    await Promise.all(batches.map(({ kind, keys }) => this.#fetchBatch(source, kind, keys)));
  }

  async #fetchBatch(source: FactSource, kind: AnyKind, keys: readonly Key[]): Promise<void> {
    const answers = await source.fetch(kind, keys);
    for (const [index, key] of keys.entries()) {
      const answer = answers[index];
      if (!answer) throw new Error(`nothing answered the read of "${key.namespace}/${key.name}"`);
      this.set(kind, key, answer);
    }
    const { leadsTo } = kind;
    if (!leadsTo) return;
    const names = unique(
      answers.map((answer) => (answer.state === 'known' ? leadsTo.nameIn(answer.value) : undefined)),
    );
    const next = names.filter((name) => !this.peek(leadsTo.kind, name)).map((name) => ({ name, namespace: '' }));
    if (next.length > 0) await this.#fetchBatch(source, leadsTo.kind, next);
  }

  /** Repeats `read` until it has all that it asks for. */
  async settle<T>(source: FactSource, read: () => T): Promise<T> {
    for (;;) {
      const { result, settled } = this.attempt(read, source);
      if (settled) return result as T;
      await this.fetch(source);
    }
  }

  #ask(kind: AnyKind, key: Key): void {
    getOrAdd(this.#asked, kind, () => new Map()).set(`${key.namespace}/${slotOf(key.name, key.from)}`, key);
  }
}

const SLOT_SEPARATOR = '\0';

function slotOf(name: string, from: string | undefined): string {
  return from === undefined ? name : name + SLOT_SEPARATOR + from;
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
