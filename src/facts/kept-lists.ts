import { getOrAdd, memoize } from '../shared/collections.ts';
import type { Fact } from '../shared/fact.ts';
import type { Cluster } from './kind.ts';

interface Kept<T> {
  readonly coming: Promise<Fact<T>>;
  come?: Fact<T>;
}

/** Lists that are read once in a run: one for each namespace, or one for them all where all are examined. */
export class KeptLists<T> {
  readonly #read: (cluster: Cluster, namespace: string) => Promise<Fact<T>>;
  readonly #listsOf = memoize((_: Cluster) => new Map<string, Kept<T>>());

  /** The namespace is empty for all of them. */
  constructor(read: (cluster: Cluster, namespace: string) => Promise<Fact<T>>) {
    this.#read = read;
  }

  /** The list that covers the namespace. It may cover others too. */
  get(cluster: Cluster, namespace: string): Promise<Fact<T>> {
    const scope = cluster.whole ? '' : namespace;
    const start = (): Kept<T> => {
      const kept: Kept<T> = { coming: this.#read(cluster, scope).then((list) => (kept.come = list)) };
      return kept;
    };
    return (this.#find(cluster, scope) ?? getOrAdd(this.#listsOf(cluster), scope, start)).coming;
  }

  has(cluster: Cluster, namespace: string): boolean {
    return this.#find(cluster, namespace) !== undefined;
  }

  atHand(cluster: Cluster, namespace: string): Fact<T> | undefined {
    return this.#find(cluster, namespace)?.come;
  }

  #find(cluster: Cluster, namespace: string): Kept<T> | undefined {
    return this.#listsOf(cluster).get('') ?? this.#listsOf(cluster).get(namespace);
  }
}
