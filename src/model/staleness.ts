import { valueOf } from './fact.ts';
import type { KeyedSource } from './objects.ts';
import type { Facts } from './facts.ts';
import { referencesOf } from './projection.ts';
import type { Subject } from './subject.ts';

/** Whether a source was written after a container had started. Times are whole seconds. */
export function changedSince(
  { createdAt = 0, changedAt }: KeyedSource,
  startedAt: number | undefined,
  subject: Subject,
): boolean {
  if (changedAt === undefined || startedAt === undefined) return false;
  return (
    changedAt > startedAt || (changedAt === startedAt && changedAt > Math.max(createdAt, subject.createdAt ?? Infinity))
  );
}

/** Equal for replicas that have missed the same updates. */
export function missedUpdates(subject: Subject, facts: Facts): string {
  const { spec, namespace } = subject.shape;
  const sources = (spec.volumes ?? [])
    .flatMap(referencesOf)
    .flatMap(({ kind, name }) => valueOf(facts.peek(kind, name, namespace)) ?? []);
  return sources
    .flatMap((source) => subject.states.map(({ startedAt }) => Number(changedSince(source, startedAt, subject))))
    .join('');
}
