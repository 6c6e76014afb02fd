import { getOrAdd } from '../shared/collections.ts';
import { unknown, type Fact } from '../shared/fact.ts';
import type { GateValues } from '../declared/gates.ts';
import type { LoggedError } from '../linux/log.ts';
import type { EventInfo, ObjectTypes } from './objects.ts';
import type { ContainerObservation, NodeObservation } from '../linux/observation.ts';
import type { Subject } from '../declared/subject.ts';

/** Each kind of fact, with what its name is. */
export interface FactTypes extends ObjectTypes {
  /** No name. */
  serverVersion: string;
  /** No name. Each MutatingAdmissionPolicy, with the text of its mutations. */
  policies: readonly { readonly name: string; readonly text: string }[];
  /** A node: the gates that its kubelet reports. */
  gates: GateValues;
  /** A ConfigMap, where its keys do not matter. */
  configMapExists: true;
  /** An object's UID. */
  events: readonly EventInfo[];
  /** No name. The volumes of a namespace that the kubelet has failed to set up or refresh, by their names. */
  failedVolumes: ReadonlySet<string>;
  /** `POD/CONTAINER/current` or `POD/CONTAINER/previous`. Absent if the log ends in no such error. */
  loggedError: LoggedError;
  /** No name. Every unfinished pod of a namespace. */
  namespacePods: readonly Subject[];
  /** A node. Comes from a debug pod. */
  nodeObservation: NodeObservation;
  /** A container's id. Comes from inside it. */
  containerObservation: ContainerObservation;
}

export type FactKind = keyof FactTypes;

export interface Need<K extends FactKind = FactKind> {
  readonly kind: K;
  readonly name: string;
  /** Empty for what lies in no namespace. */
  readonly namespace: string;
}

const NOT_FETCHED = unknown('unsupported', 'it was not read');

/** What is known so far. Asking for anything else notes it as needed. */
export class Facts {
  readonly #facts = new Map<FactKind, Map<string, Fact<unknown>>>();
  readonly #needs = new Map<string, Need>();
  #misses = 0;

  get<K extends FactKind>(kind: K, name = '', namespace = ''): Fact<FactTypes[K]> {
    const fact = this.peek(kind, name, namespace);
    if (fact) return fact;
    this.#misses++;
    this.#needs.set(`${kind}/${namespace}/${name}`, { kind, name, namespace });
    return NOT_FETCHED;
  }

  /** Looks without asking. */
  peek<K extends FactKind>(kind: K, name = '', namespace = ''): Fact<FactTypes[K]> | undefined {
    return this.#facts.get(kind)?.get(`${namespace}/${name}`) as Fact<FactTypes[K]> | undefined;
  }

  set<K extends FactKind>({ kind, name, namespace }: Need<K>, fact: Fact<FactTypes[K]>): void {
    getOrAdd(this.#facts, kind, () => new Map()).set(`${namespace}/${name}`, fact);
  }

  /** Whether `read` found everything that it asked for. */
  suffice(read: () => void): boolean {
    const before = this.#misses;
    read();
    return this.#misses === before;
  }

  takeNeeds(): Need[] {
    const needs = [...this.#needs.values()].filter(({ kind, name, namespace }) => !this.peek(kind, name, namespace));
    this.#needs.clear();
    return needs;
  }
}

/** A cluster, files, or files in front of a cluster. It must answer every need. */
export interface FactSource {
  fetch(needs: readonly Need[], facts: Facts): Promise<void>;
}
