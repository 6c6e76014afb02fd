import { memoize } from '../../shared/collections.ts';
import { valueOf } from '../../shared/fact.ts';
import type { KeyedSource } from '../../facts/objects.ts';
import type { Facts } from '../../facts/store.ts';
import { referencesOf, type Reference } from './projection.ts';
import { containersOf } from '../../declared/spec.ts';
import type { Shape, Subject } from '../../declared/subject.ts';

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

const subPathSources = memoize(({ spec }: Shape): Reference[] => {
  const mounts = containersOf(spec).flatMap(({ container }) => container.volumeMounts ?? []);
  const names = new Set(mounts.filter(({ subPath, subPathExpr }) => subPath || subPathExpr).map(({ name }) => name));
  return (spec.volumes ?? []).filter(({ name }) => names.has(name)).flatMap(referencesOf);
});

/** Equal for replicas that have missed the same updates. */
export function missedUpdates(subject: Subject, facts: Facts): string {
  const { shape, states } = subject;
  const sources = subPathSources(shape).flatMap(
    ({ kind, name }) => valueOf(facts.peek(kind, name, shape.namespace)) ?? [],
  );
  return sources
    .flatMap((source) => states.map(({ startedAt }) => Number(changedSince(source, startedAt, subject))))
    .join('');
}
