import { isFailing } from '../../declared/subject.ts';
import type { Mount, Pod } from '../../model/pod/pod.ts';

/** Whether the user has asked about this very pod, and it fails. */
export function isUnderInquiry({ world, subject }: Pod): boolean {
  return world.named && isFailing(subject);
}

/** Whether a routine check of a mount is worth a debug pod. The spec says nothing of a host path, and little of a claim. */
export function isAtStake({ pod, volume }: Mount): boolean {
  if (volume.host) return true;
  return volume.claim ? pod.world.named || isFailing(pod.subject) : isUnderInquiry(pod);
}
