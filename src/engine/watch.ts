import type { Subject } from '../declared/subject.ts';
import type { ContainerObservation, NodeObservation } from '../linux/observation.ts';
import type { Lookout } from '../model/node/lookout.ts';
import { Questions, runtimeId } from '../model/node/questions.ts';
import type { Container, Pod } from '../model/pod/pod.ts';
import type { Fact, Known, Unknown } from '../shared/fact.ts';
import { NO_NODE, NOT_CHOSEN } from './probe-plan.ts';

/** The lookout of one run. It first hears which pods are worth a probe, then takes the questions, then has the answers. */
export class Watch implements Lookout {
  observed: readonly Pod[] = [];
  /** By node. */
  readonly questions = new Map<string, Questions>();
  readonly nodeAnswers = new Map<string, Known<NodeObservation> | Unknown>();
  /** By container id. */
  readonly containerAnswers = new Map<string, Fact<ContainerObservation>>();
  /** Whether the nodes are yet to be chosen. */
  surveying = false;
  readonly #off: Unknown | undefined;
  #wanted = new Set<Subject>();

  /** `off` says why no debug pod runs at all. */
  constructor(off: Unknown | undefined) {
    this.#off = off;
  }

  /** The pods for which `look` insists on a debug pod. */
  survey(look: () => unknown): Set<Subject> {
    this.#wanted = new Set();
    look();
    return this.#wanted;
  }

  observationOf(subject: Subject): Known<NodeObservation> | Unknown {
    if (this.#off) return this.#off;
    if (subject.node === undefined) return NO_NODE;
    return this.nodeAnswers.get(subject.node) ?? this.#unprobed(subject);
  }

  insideOf(container: Container): Fact<ContainerObservation> | undefined {
    return this.containerAnswers.size > 0 ? this.containerAnswers.get(runtimeId(container) ?? '') : undefined;
  }

  questionsFor({ node }: Subject): Questions | undefined {
    return node === undefined ? undefined : this.questions.get(node);
  }

  #unprobed(subject: Subject): Unknown {
    return this.surveying ? { ...NOT_CHOSEN, insist: () => this.#wanted.add(subject) } : NOT_CHOSEN;
  }
}
