import { attachmentsByVolume } from '../../facts/api/csi.ts';
import { nodes } from '../../facts/api/node.ts';
import { contentionOver } from '../../model/failure/failures.ts';
import { isOtherRevision, isSameWorkload } from '../../model/pod/neighbours.ts';
import type { Pod } from '../../model/pod/pod.ts';
import { otherUsersOf } from '../../model/storage/claim-use.ts';
import { recreate } from '../../remedies/recreate.ts';
import { valueOf } from '../../shared/fact.ts';
import { listOf, shellQuote } from '../../shared/text.ts';
import { defineRule, type Draft } from '../rule.ts';
import { ENDLESS_ROLLOUT, OWN_CLAIMS_HELP } from '../support/phrases.ts';

export const claimContention = defineRule({
  id: 'claim-contention',
  group: 'Claims',
  summary: 'A pod waits for a claim that another pod or node holds.',
  severity: 'error',
  symptoms: [
    '`Multi-Attach error for volume …: Volume is already used by pod(s)`',
    '`node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode`',
    'A rolling update never finishes',
  ],
  cause:
    'A ReadWriteOnce volume attaches to one node, and a ReadWriteOncePod volume serves one pod. In a rolling update the old pod waits for the new one, which waits for the volume. A VolumeAttachment can outlive its pod, when a node has died or a driver fails to detach.',
  fix: 'Stop the holder, use the strategy Recreate, or give each replica its own claim with a StatefulSet.',
  windows: true,
  mount({ pod, volume, spec }) {
    const message = volume.claim && contentionOver(pod, volume);
    if (!message) return undefined;
    const claim = valueOf(volume.claim?.info);
    const users = claim && otherUsersOf({ pod, claim })?.filter(({ node }) => node !== pod.subject.node);
    const holders = users?.some(({ hold }) => !hold) ? users.filter(({ hold }) => !hold) : (users ?? []);
    const names = listOf(holders.map(({ name, node }) => `${name} on ${node}`));
    // Without a holder the scheduler's word is out of date, while an attachment can outlive its pod.
    if (users && holders.length === 0 && !pod.subject.node) return undefined;
    const said = `the ${pod.subject.node ? 'attach controller' : 'scheduler'} says: ${message}`;
    const common = { link: 'attachment', severity: 'error' } as const;
    if (users && holders.length === 0)
      return { ...common, ...leftBehind(pod, claim?.volumeName ?? '', spec.mountPath, said) };

    const isRollout = holders.some((holder) => isOtherRevision(holder, pod));
    const isReplica = holders.some(({ shape }) => isSameWorkload(shape, pod.shape));
    return {
      ...common,
      message: `the claim at ${spec.mountPath} is held by ${names ? `pod ${names}` : 'another pod'}`,
      actual: `held by ${holders[0]?.name ?? 'another'}`,
      notes: [said, isRollout && ENDLESS_ROLLOUT],
      ...(isRollout
        ? { help: 'use the strategy Recreate', remedy: recreate }
        : {
            help: isReplica ? OWN_CLAIMS_HELP : 'stop that pod, or run both on one node if the claim is ReadWriteOnce',
          }),
    };
  },
});

function leftBehind(pod: Pod, volume: string, mountPath: string, said: string): Omit<Draft, 'severity'> {
  const all = attachmentsByVolume(pod.facts, volume);
  const stale = valueOf(all)?.find(({ node }) => node !== pod.subject.node);
  if (!stale) {
    return {
      message: `the claim at ${mountPath} is held by another node`,
      actual: 'held by another',
      notes: [said, all.state === 'unknown' && all.reason === 'forbidden' && `to name the node, ${all.why}`],
      help: 'no other pod uses it: see which node still has it with kubectl get volumeattachments',
    };
  }
  const node = pod.facts.get(nodes, stale.node);
  const state =
    node.state === 'absent' ? 'no longer exists' : valueOf(node)?.ready === false ? 'is not Ready' : undefined;
  const name = shellQuote(stale.name);
  const remove = stale.deleting
    ? `kubectl patch volumeattachment ${name} --type merge -p '{"metadata":{"finalizers":null}}'`
    : `kubectl delete volumeattachment ${name}`;
  return {
    message: `the claim at ${mountPath} is still attached to ${stale.node}, where no pod uses it`,
    actual: `attached to ${stale.node}`,
    notes: [
      `VolumeAttachment ${stale.name} is left behind${stale.deleting ? `: it is being deleted, and ${stale.driver} has not detached it` : ''}`,
      stale.error && `its last error: ${stale.error}`,
      state && `${stale.node} ${state}`,
      said,
    ],
    help: `a disk that two nodes write to is corrupted, so first make sure that ${stale.node} is off or has unmounted it. Then mend the driver's attacher, or remove the attachment: ${remove}`,
  };
}
