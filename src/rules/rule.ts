import type { FieldPath } from '../declared/field.ts';
import { standsForNode } from '../declared/node.ts';
import { mountField, type Container, type Mount, type Pod } from '../model/pod/pod.ts';
import { claimUsesOf, type ClaimUse } from '../model/storage/claim-use.ts';
import type { Remedy } from '../remedies/remedy.ts';
import { asBug } from '../shared/bugs.ts';
import { valueOf, wish, type Fact, type Known, type Unknown } from '../shared/fact.ts';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

/** What a rule says. Replicas share a finding if their `message` and `actual` agree, so neither names a pod or a node. */
export interface Draft {
  readonly severity: Severity;
  /** A stable id, only where one rule can give several findings at one place. Baselines keep it. */
  readonly variant?: string;
  /** A headline that stands alone. */
  readonly message: string;
  /** A few words for the table. */
  readonly actual: string;
  readonly notes?: readonly (string | false | undefined)[];
  readonly help?: string;
  /** A shell command that mends it on the node. `help` then continues the sentence. */
  readonly onNode?: string;
  readonly remedy?: Remedy;
  /** Why a patch would be a guess, where a user might expect one. */
  readonly noPatch?: string;
  /** Set where replacing the pod would do harm, so that `noPatch` holds for all its findings. */
  readonly forbidsPatches?: boolean;
  /** The rest default to the mount or container that the rule was given. */
  readonly mount?: Mount;
  readonly container?: string;
  readonly volume?: string;
  readonly path?: string;
  readonly declared?: string;
  readonly field?: FieldPath;
  /** Set where the finding is about pods that do not exist, and not about the one examined. */
  readonly ofOtherPods?: boolean;
  /** Set where it only repeats what Kubernetes or a log says: how far away its cause may lie. See `precedence.ts`. */
  readonly symptomOf?: 'volume' | 'container' | 'pod';
  /** Where the chain from the pod to its storage breaks. */
  readonly link?: Link;
}

export type Link = 'pod' | 'claim' | 'class' | 'volume' | 'node' | 'attachment' | 'driver';

export interface Diagnosis extends Draft {
  readonly rule: Rule;
  readonly pod: Pod;
}

export interface Gap {
  readonly rule: Rule;
  readonly what: string;
  readonly cause: Unknown;
  readonly container?: string;
  readonly path?: string;
}

export type RuleGroup =
  | 'Modes'
  | 'Space'
  | 'Programs and their data'
  | 'Claims'
  | 'Failures'
  | 'Host paths'
  | 'Access'
  | 'Paths and references'
  | 'The running system'
  | 'Admission and files'
  | 'Changes';

export interface RuleDocs {
  readonly id: string;
  readonly group: RuleGroup;
  readonly summary: string;
  readonly severity: string;
  /** What users see, in the words that they would search for. */
  readonly symptoms: readonly string[];
  readonly cause: string;
  readonly fix: string;
  /** Set where it runs only under `--enable`. */
  readonly optIn?: boolean;
}

export interface Results {
  readonly diagnoses: Diagnosis[];
  readonly gaps: Gap[];
}

export interface Rule extends RuleDocs {
  run(pod: Pod, results: Results): void;
}

type Check<T> = (target: T) => Draft | Iterable<Draft> | undefined;

/** A rule has a check for each scope that it works in. */
interface RuleDefinition extends RuleDocs {
  /** Set where the rule knows Windows nodes too. */
  readonly windows?: boolean;
  readonly mount?: Check<Mount>;
  readonly container?: Check<Container>;
  readonly pod?: Check<Pod>;
  /** For each claim of a pod that exists, and for each that no pod uses. */
  readonly claim?: Check<ClaimUse>;
  /** For a node that is named, or that is under disk pressure. It gets the empty pod that stands for the node. */
  readonly node?: Check<Pod>;
}

/** Not an Error: it is thrown often, and needs no stack. */
class Unlearned {
  readonly cause: Unknown;
  readonly what: string;

  constructor(cause: Unknown, what: string) {
    this.cause = cause;
    this.what = what;
  }
}

/**
 * The value of a fact, or undefined if it is absent. If it is unknown, the check ends and is reported as unchecked.
 * The fact is worth a debug pod, unless `worthProbe` says otherwise.
 */
export function need<T>(fact: Known<T> | Unknown, what: string, worthProbe?: boolean): T;
export function need<T>(fact: Fact<T>, what: string, worthProbe?: boolean): T | undefined;
export function need<T>(fact: Fact<T>, what: string, worthProbe = true): T | undefined {
  const value = worthProbe ? wish(fact) : valueOf(fact);
  if (fact.state === 'unknown') throw new Unlearned(fact, what);
  return value;
}

export function defineRule(definition: RuleDefinition): Rule {
  const {
    mount: checkMount,
    container: checkContainer,
    pod: checkPod,
    claim: checkClaim,
    node: checkNode,
    windows,
    ...docs
  } = definition;
  const rule: Rule = {
    ...docs,
    run(pod, results) {
      if (pod.windows && !windows) return;
      if (checkClaim) for (const use of claimUsesOf(pod)) attempt(rule, pod, results, checkClaim, use, placeOfClaim);
      if (checkNode && standsForNode(pod)) attempt(rule, pod, results, checkNode, pod);
      if (pod.shape.claimOnly) return;
      if (checkMount) for (const mount of pod.mounts) attempt(rule, pod, results, checkMount, mount, placeOfMount);
      if (checkContainer)
        for (const each of pod.containers) attempt(rule, pod, results, checkContainer, each, placeOfContainer);
      if (checkPod) attempt(rule, pod, results, checkPod, pod);
    },
  };
  return rule;
}

type Place = Pick<Draft, 'mount' | 'container' | 'volume'>;

const placeOfClaim = ({ mount, volume }: ClaimUse): Place => ({ mount, volume: volume.name });
const placeOfMount = (mount: Mount): Place => ({ mount });
const placeOfContainer = ({ name }: Container): Place => ({ container: name });

/** It runs hundreds of times for each pod, so it makes no object until the check has something to say. */
function attempt<T>(
  rule: Rule,
  pod: Pod,
  results: Results,
  check: Check<T>,
  target: T,
  placeOf?: (target: T) => Place,
): void {
  try {
    const result = check(target);
    if (!result) return;
    for (const draft of Symbol.iterator in result ? result : [result])
      results.diagnoses.push(placed({ ...placeOf?.(target), ...draft, rule, pod }));
  } catch (thrown) {
    results.gaps.push(gapOf(rule, thrown, placeOf?.(target) ?? {}));
  }
}

function gapOf(rule: Rule, thrown: unknown, { mount, container = mount?.container.name }: Place): Gap {
  const path = mount?.spec.mountPath;
  const { what, cause } =
    thrown instanceof Unlearned
      ? thrown
      : { what: `${rule.id}${path ? ` at ${path}` : ''}`, cause: asBug(thrown, 'the rule') };
  return { rule, what, cause, container, path };
}

export function placed(diagnosis: Diagnosis): Diagnosis {
  const { mount, pod } = diagnosis;
  if (mount) {
    const { container, volume, spec, declared } = mount;
    return {
      volume: volume.name,
      path: spec.mountPath,
      declared,
      field: mountField(mount),
      ...diagnosis,
      container: container.name,
    };
  }
  const container = pod.containers.find(({ name }) => name === diagnosis.container);
  return { field: container && [container.list, { name: container.name }], ...diagnosis };
}
