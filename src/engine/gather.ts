import type { FactSource } from '../facts/store.ts';
import { askFor } from '../model/pod/needs.ts';
import { modelPod, type World } from '../model/pod/pod.ts';
import type { Subject } from '../declared/subject.ts';
import type { Status } from '../shared/status.ts';
import { plural } from '../shared/text.ts';
import { groupAlike } from './groups.ts';

/** Fetches what the subjects need, and what that shows them to need, until nothing is new. */
export async function gather(
  subjects: readonly Subject[],
  world: World,
  source: FactSource,
  status: Status,
): Promise<void> {
  const { facts } = world;
  const satisfied = new Set<Subject>();
  for (const { node } of subjects) if (node !== undefined) facts.get('Node', node);
  for (;;) {
    // Nodes can tell replicas apart, so the groups change as facts arrive.
    for (const [subject] of groupAlike(subjects, facts)) {
      if (!satisfied.has(subject) && facts.suffice(() => askFor(modelPod(subject, world)))) satisfied.add(subject);
    }
    const needs = facts.takeNeeds();
    if (needs.length === 0) return;
    status.progress(`Reading ${plural(needs.length, 'object')} that the pods refer to`);
    await source.fetch(needs, facts);
  }
}
