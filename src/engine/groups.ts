import { valueOf } from '../shared/fact.ts';
import type { Facts } from '../facts/store.ts';
import { isSingular, mayNeedGates } from '../model/pod/needs.ts';
import type { Shape, Subject } from '../declared/subject.ts';
import { getOrAdd, groupBy } from '../shared/collections.ts';

export type Group = [Subject, ...Subject[]];

/**
 * Groups the subjects that no rule could tell apart, so that the first can stand for the rest.
 * `distinction` gives what else sets a subject apart: text to compare, or the subject itself to keep it alone.
 */
export function groupAlike(
  subjects: readonly Subject[],
  facts: Facts,
  distinction?: (subject: Subject) => string | Subject,
): Group[] {
  const kubelets = new Map<string | undefined, { key: string; version?: string }>();
  const kubeletOf = (name: string | undefined) =>
    getOrAdd(kubelets, name, () => {
      const fact = name === undefined ? undefined : facts.peek('Node', name);
      const node = valueOf(fact);
      const key = JSON.stringify([
        name === undefined,
        fact?.state,
        node?.kubeletVersion,
        node?.runtime,
        node?.windows,
        node?.recursiveHandlers,
      ]);
      return { key, version: node?.kubeletVersion };
    });

  const keyOf = (shape: Shape, subject: Subject): string | Subject => {
    const extra = isSingular(subject) ? subject : (distinction?.(subject) ?? '');
    if (typeof extra !== 'string') return extra;
    const kubelet = kubeletOf(subject.node);
    const states = subject.states.map(({ phase, user, recursive }) =>
      user || recursive?.length ? JSON.stringify([phase, user, recursive]) : phase,
    );
    return `${mayNeedGates(shape, kubelet.version) ? subject.node : kubelet.key}${states.join()}${extra}`;
  };
  return [...groupBy(subjects, ({ shape }) => shape)].flatMap(([shape, replicas]) => [
    ...groupBy(replicas, (subject) => keyOf(shape, subject)).values(),
  ]);
}
