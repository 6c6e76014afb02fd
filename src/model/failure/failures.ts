import { uidOnNode } from '../../declared/subject.ts';
import { events, type EventInfo } from '../../facts/api/events.ts';
import { derive } from '../../facts/store.ts';
import { ABSENT, known, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { inlineNameOf } from '../pod/migration.ts';
import type { Pod } from '../pod/pod.ts';
import type { Volume } from '../pod/volume.ts';

/** The kubelet's latest complaint about one volume, or about none in particular. */
export interface VolumeFailure {
  readonly volume?: Volume;
  readonly message: string;
}

const VOLUME_EVENTS = /^(FailedMount|FailedAttachVolume|FailedMapVolume)$/;
const PAST_VOLUMES = /^(Pulling|Pulled|Created|Started|FailedCreatePodSandBox|AddedInterface)$/;

export function eventsOf({ subject, shape, facts }: Pod): Known<readonly EventInfo[]> | Unknown {
  const uid = subject.hold?.stage === 'volumes' && uidOnNode(subject);
  const own = uid ? facts.get(events, uid, shape.namespace) : ABSENT;
  return own.state === 'absent' ? known([]) : own;
}

export function isPastVolumes(events: readonly EventInfo[]): boolean {
  const lastSeen = (reasons: RegExp): number => events.findLast(({ reason }) => reasons.test(reason))?.lastSeen ?? -1;
  return lastSeen(PAST_VOLUMES) >= Math.max(0, lastSeen(VOLUME_EVENTS));
}

/** What the events blame, while the pod still waits for its volumes. Events outlive their cause. */
export const volumeFailuresOf = derive((pod: Pod): Known<VolumeFailure[]> | Unknown => {
  if (pod.subject.hold?.stage !== 'volumes') return known([]);
  const events = eventsOf(pod);
  if (events.state === 'unknown') return events;
  if (isPastVolumes(events.value)) return known([]);

  const latest = new Map<Volume | undefined, string>();
  const attached = (volume: Volume | undefined, since: number): boolean =>
    events.value.some(
      (e) => e.reason === 'SuccessfulAttachVolume' && e.lastSeen >= since && volumeNamedIn(e.message, pod) === volume,
    );
  for (const { reason, message, lastSeen } of events.value) {
    const volume = VOLUME_EVENTS.test(reason) ? volumeNamedIn(message, pod) : undefined;
    if (!VOLUME_EVENTS.test(reason) || (reason === 'FailedAttachVolume' && attached(volume, lastSeen))) continue;
    const isSummary = message.startsWith('Unable to');
    if (!isSummary || !latest.has(volume)) latest.set(volume, message);
  }
  if (latest.size > 1) latest.delete(undefined);
  return known([...latest].map(([volume, message]) => ({ volume, message })));
});

export function failureOfVolume(pod: Pod, volume: Volume): string | undefined {
  return valueOf(volumeFailuresOf(pod))?.find((failure) => failure.volume === volume)?.message;
}

/** For a claim or a migrated volume, the kubelet names the PersistentVolume. */
function volumeNamedIn(message: string, pod: Pod): Volume | undefined {
  // A summary lists every volume that is not mounted yet, and apart from those the ones to blame.
  const patterns = [
    /for volume "([^"]+)"/,
    /volume ([\w.-]+) has volumeMode/,
    /SELinux labels of volume ([\w.-]+)/,
    /failed to process volumes=\[([^\] ]+)/,
    /(?:unattached|unmounted) volumes=\[([^\] ]+)\]/,
  ];
  const name = patterns.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  if (name === undefined) return undefined;
  return (
    pod.volumes.find((v) => valueOf(v.claim?.info)?.volumeName === name) ??
    pod.volumes.find((v) => v.name === name || (!v.claim && inlineNameOf(v, pod) === name))
  );
}

const SCHEDULER_BLAMES_VOLUME =
  /unbound immediate PersistentVolumeClaims|persistentvolumeclaim "|volume node affinity conflict|PersistentVolume's node affinity|available persistent volumes|no available volume zone|max volume count|ReadWriteOncePod|bound to non-existent|enough free storage|no available disk/;

/** The scheduler's message, where a volume is what keeps the pod from every node. */
export function schedulingFailureOf({ subject: { hold } }: Pod): string | undefined {
  if (hold?.stage !== 'scheduling') return undefined;
  const message = hold.message.replace(/\s*(preemption:|no new claims to deallocate).*$/s, '');
  return SCHEDULER_BLAMES_VOLUME.test(message) && !message.includes('Insufficient') ? message : undefined;
}

/** The scheduler's or the attacher's word that another pod has a claim of this one. */
export function contentionOver(pod: Pod, volume: Volume): string | undefined {
  const scheduling = schedulingFailureOf(pod);
  const exclusive = valueOf(volume.claim?.info)?.accessModes.includes('ReadWriteOncePod');
  if (exclusive && scheduling?.includes('ReadWriteOncePod')) return scheduling;
  const name = valueOf(volume.claim?.info)?.volumeName;
  if (!failureOfVolume(pod, volume)) return undefined;
  const attach = valueOf(eventsOf(pod))?.findLast(
    (e) => e.reason.endsWith('AttachVolume') && e.message.includes(`"${name}"`),
  );
  return attach?.message.includes('Multi-Attach') ? attach.message : undefined;
}
