import type { KeyedSource } from '../../facts/api/keyed-sources.ts';
import type { Container } from './pod.ts';

/** Whether a source was written after a container had started. Times are whole seconds. */
export function changedSinceStart({ createdAt = 0, changedAt }: KeyedSource, container: Container): boolean {
  const { traits, containers } = container.pod;
  const index = containers.indexOf(container);
  // Replicas start at different times, and differ only in which side of the change they are on.
  return traits.read(`started before ${index} ${createdAt} ${changedAt}`, (subject) => {
    const startedAt = subject.states[index]?.startedAt;
    if (changedAt === undefined || startedAt === undefined) return false;
    const isAfterCreation = changedAt > Math.max(createdAt, subject.createdAt ?? Infinity);
    return changedAt > startedAt || (changedAt === startedAt && isAfterCreation);
  });
}
