import type { Subject } from '../../declared/subject.ts';
import { podsByClaim } from '../../facts/api/pods.ts';
import { contentionOver } from '../../model/failure/failures.ts';
import { valueOf } from '../../shared/fact.ts';
import { listOf } from '../../shared/text.ts';
import { defineRule } from '../rule.ts';

export const claimContention = defineRule({
  id: 'claim-contention',
  group: 'Paths and references',
  summary: 'A pod waits for a claim that another pod holds.',
  severity: 'error',
  symptoms: [
    '`Multi-Attach error for volume …: Volume is already used by pod(s)`',
    '`node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode`',
    'A rolling update never finishes',
  ],
  cause:
    'A ReadWriteOnce volume attaches to one node, and a ReadWriteOncePod volume serves one pod. In a rolling update the old pod waits for the new one, which waits for the volume.',
  fix: 'Stop the holder, use the strategy Recreate, or give each replica its own claim with a StatefulSet.',
  windows: true,
  mount({ pod, volume, spec }) {
    const message = volume.claim && contentionOver(pod, volume);
    if (!message) return undefined;
    const { subject, shape, facts } = pod;
    const claim = volume.claim?.name;
    const holds = (other: Subject): boolean =>
      other.uid !== subject.uid && other.node !== undefined && other.node !== subject.node;
    const pods = valueOf(podsByClaim(facts, claim ?? '', shape.namespace));
    const users = pods?.filter(holds) ?? [];
    const holders = users.some(({ hold }) => !hold) ? users.filter(({ hold }) => !hold) : users;
    const names = listOf(holders.map(({ name, node }) => `${name} on ${node}`));
    // Without a holder the scheduler's word is out of date, while an attachment can outlive its pod.
    if (pods && holders.length === 0 && !subject.node) return undefined;
    return {
      severity: 'error',
      message: `the claim at ${spec.mountPath} is held by ${names ? `pod ${names}` : pods ? 'another node' : 'another pod'}`,
      actual: `held by ${holders[0]?.name ?? 'another'}`,
      notes: [`the ${subject.node ? 'attach controller' : 'scheduler'} says: ${message}`],
      help:
        pods && holders.length === 0
          ? `no other pod uses ${claim}: see which node still has it with kubectl get volumeattachments`
          : 'stop that pod; for a Deployment, use the strategy Recreate',
    };
  },
});
