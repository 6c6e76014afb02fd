import type { ClaimInfo } from '../../declared/claim.ts';
import type { Subject } from '../../declared/subject.ts';
import { events, type EventInfo } from '../../facts/api/events.ts';
import type { PersistentVolumeInfo } from '../../facts/api/persistent-volume.ts';
import { podsByClaim } from '../../facts/api/pods.ts';
import { derive } from '../../facts/store.ts';
import { valueOf } from '../../shared/fact.ts';
import type { Mount, Pod } from '../pod/pod.ts';
import type { Volume } from '../pod/volume.ts';

/** A claim that exists in a cluster, as one pod uses it. The pod may only stand for the claim. */
export interface ClaimUse {
  readonly pod: Pod;
  readonly volume: Volume;
  /** The first, if it is mounted and not used as a device. */
  readonly mount?: Mount;
  readonly claim: ClaimInfo;
  readonly persistent?: PersistentVolumeInfo;
}

export const claimUsesOf = derive((pod: Pod): ClaimUse[] =>
  pod.volumes.flatMap((volume) => {
    const claim = valueOf(volume.claim?.info);
    if (claim?.phase === undefined) return [];
    const mount = pod.mounts.find((each) => each.volume === volume);
    return { pod, volume, mount, claim, persistent: valueOf(volume.claim?.persistentVolume) };
  }),
);

/** The latest event of a claim with one of these reasons. */
export function lastClaimEvent({ pod, claim }: ClaimUse, reasons: RegExp): EventInfo | undefined {
  const own = claim.uid === undefined ? undefined : valueOf(pod.facts.get(events, claim.uid, claim.namespace));
  return own?.findLast(({ reason }) => reasons.test(reason));
}

/** In seconds. A saved object is taken to have been so for long. */
export function ageOf({ world }: Pod, since: number | undefined): number {
  return world.now === undefined || since === undefined ? Infinity : world.now - since;
}

/** The other pods that use the claim, and have a node. Undefined where pods cannot be listed. */
export function otherUsersOf({ pod, claim }: Pick<ClaimUse, 'pod' | 'claim'>): Subject[] | undefined {
  const users = valueOf(podsByClaim(pod.facts, claim.name, pod.shape.namespace));
  return users?.filter(({ uid, node }) => node !== undefined && uid !== pod.subject.uid);
}
