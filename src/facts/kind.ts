import type { KubernetesObject } from '@kubernetes/client-node';
import { isApiError, type ApiClient } from '../kube/client.ts';
import { forEachLimited } from '../shared/concurrency.ts';
import { ABSENT, unknown, type Fact } from '../shared/fact.ts';
import type { Nodes } from './node/place.ts';
import type { Grant } from './roles.ts';

/** Which fact of a kind is meant. Either part is empty where the kind has no use for it. */
export interface Key {
  readonly name: string;
  readonly namespace: string;
  /** The file of the pod that asks, since other files may give the same name to other objects. */
  readonly from?: string;
}

/** For a kind that has only one fact. */
export const NO_KEY: Key = { name: '', namespace: '' };

/** All that there is to say about one kind of fact. */
export interface FactKind<T> {
  /** Snapshots store facts under it. A change to the kind's values needs a new id, or a migration of the old ones. */
  readonly id: string;
  /** Set where its values are lists of pods, which a snapshot stores once each. */
  readonly holdsPods?: boolean;
  /** The RBAC files are made from these. */
  readonly grants: readonly Grant[];
  /** Set where a read is sensitive, so that it is made only when nothing else about the pod is still to come. */
  readonly guarded?: boolean;
  /** Set where a node answers it. Its keys have the node's name for a namespace. */
  readonly onNode?: boolean;
  /** Set where a cluster knows better than the files in front of it. */
  readonly clusterFirst?: boolean;
  /** The fact that its readers go on to, by the name in its value. It is fetched without waiting for slower answers. */
  readonly leadsTo?: { readonly kind: FactKind<unknown>; nameIn(value: T): string | undefined };
  /** One answer for each key, in their order. */
  fromCluster(keys: readonly Key[], cluster: Cluster): Promise<Fact<T>[]>;
  /** For a kind whose reads bring the answers for other keys along: such an answer, if it has come. */
  atHand?(key: Key, cluster: Cluster): Fact<T> | undefined;
  /** Undefined where the files do not say. */
  fromFiles?(key: Key, files: Files): Fact<T> | undefined;
}

export interface Cluster {
  readonly client: ApiClient;
  readonly nodes: Nodes;
  /** Whether every namespace is examined, so that one list serves them all. */
  readonly whole: boolean;
  /** How many kubelets may be asked for their statistics. */
  readonly mostNodes: number;
  /** For what the API server fetches from a kubelet for us. A node that is down must not hold up the report. */
  readonly kubeletTimeoutMs: number;
}

export interface Files {
  /** Whether a cluster answers what the files do not. */
  readonly live: boolean;
  find(kind: string, key: Key): Fact<KubernetesObject> | undefined;
  /** The object that a name which the files lack is a likely slip for. */
  nearMiss(kind: string, key: Key): string | undefined;
  /** Each with its namespace filled in. */
  all(kind: string): readonly KubernetesObject[];
}

const PARALLEL_READS = 16;

/** A `fromCluster` that takes one key at a time. */
export function oneByOne<T>(read: (key: Key, cluster: Cluster) => Promise<Fact<T>>): FactKind<T>['fromCluster'] {
  return async (keys, cluster) => {
    const answers: Fact<T>[] = [];
    await forEachLimited(keys.entries(), PARALLEL_READS, async ([index, key]) => {
      answers[index] = await read(key, cluster);
    });
    return answers;
  };
}

/** A server's refusal as a fact. `permission` is what would have been needed, such as "get nodes". */
export function refusalAsFact(error: unknown, permission: string): Fact<never> {
  if (isApiError(error, 404)) return ABSENT;
  if (isApiError(error, 403)) return unknown('forbidden', `it needs permission to ${permission}`);
  if (isApiError(error))
    return unknown(
      error.code >= 500 || error.code === 429 ? 'server-error' : 'unsupported',
      `the server failed to ${permission}: ${error.message}`,
    );
  throw error;
}
