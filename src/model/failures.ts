import { memoize } from '../shared/collections.ts';
import { ABSENT, known, valueOf, type Fact, type Known, type Unknown } from './fact.ts';
import type { LoggedError } from './log.ts';
import type { EventInfo } from './objects.ts';
import { cleanPath, deepestHolder, joinPath, throughVarRun } from './paths.ts';
import type { Container, Mount, Pod } from './pod.ts';
import type { Volume } from './volume.ts';

/** The kubelet's latest complaint about one volume, or about none in particular. */
export interface VolumeFailure {
  readonly volume?: Volume;
  readonly message: string;
}

const VOLUME_EVENTS = /^(FailedMount|FailedAttachVolume|FailedMapVolume)$/;
const PAST_VOLUMES = /^(Pulling|Pulled|Created|Started|FailedCreatePodSandBox|AddedInterface)$/;

export function eventsOf({ subject, shape, facts }: Pod): Known<readonly EventInfo[]> | Unknown {
  // The kubelet reports on a static pod under its own UID, not its mirror's.
  const uid = subject.staticUid ?? subject.uid;
  const events = subject.hold?.stage === 'volumes' && uid ? facts.get('events', uid, shape.namespace) : ABSENT;
  return events.state === 'absent' ? known([]) : events;
}

export function isPastVolumes(events: readonly EventInfo[]): boolean {
  const lastSeen = (reasons: RegExp): number => events.findLast(({ reason }) => reasons.test(reason))?.lastSeen ?? -1;
  return lastSeen(PAST_VOLUMES) >= Math.max(0, lastSeen(VOLUME_EVENTS));
}

/** What the events blame, while the pod still waits for its volumes. Events outlive their cause. */
export const volumeFailuresOf = memoize((pod: Pod): Known<VolumeFailure[]> | Unknown => {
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

/** For a claim, the kubelet names the PersistentVolume. */
function volumeNamedIn(message: string, pod: Pod): Volume | undefined {
  const match = /for volume "([^"]+)"|volume ([\w.-]+) has volumeMode|unmounted volumes=\[([^\] ]+)/.exec(message);
  const name = match?.slice(1).find(Boolean);
  if (name === undefined) return undefined;
  return (
    pod.volumes.find((v) => valueOf(v.claim?.info)?.volumeName === name) ?? pod.volumes.find((v) => v.name === name)
  );
}

/** Why the kubelet or the runtime would not start a container, without the wrapping that every such error has. */
export function refusalOf({ state }: Container): string | undefined {
  if (state.trouble?.kind !== 'refused') return undefined;
  return state.trouble.message
    .replace(/^.*(unable to start container process|failed to generate spec): (error during container init: )?/s, '')
    .replace(/: unknown$/, '');
}

/** The mount that the refusal of its container names. */
export function refusedMountOf(container: Container): Mount | undefined {
  const message = refusalOf(container) ?? '';
  const target = /to rootfs at \\*"([^"\\]+)/.exec(message)?.[1];
  const volume = /volume(?:Mount)? "([^"]+)"/.exec(message)?.[1];
  return container.mounts.find((mount) =>
    target
      ? mount.path === cleanPath(target)
      : volume
        ? mount.volume.name === volume
        : mount.volume.host && message.includes(`"${mount.volume.host.written}"`),
  );
}

export function loggedErrorOf({ pod, name, state }: Container): Fact<LoggedError> {
  if (state.trouble?.kind !== 'failing') return ABSENT;
  return pod.facts.get('loggedError', `${pod.subject.name}/${name}/${state.trouble.log}`, pod.shape.namespace);
}

/** The path that a failing container's log blames. */
export function blamedPathOf(container: Container): string | undefined {
  const { workingDir } = container.spec;
  const paths = valueOf(loggedErrorOf(container))?.paths ?? [];
  const path = paths.find((candidate) => candidate.startsWith('/')) ?? (workingDir && paths[0]);
  return path ? joinPath(path.startsWith('/') ? '/' : (workingDir ?? '/'), path) : undefined;
}

/** The mount of a container that holds a clean path, and the rest of the path. */
export function mountHolding(container: Container, path: string): { mount: Mount; below: string } | undefined {
  const mount = deepestHolder(container.mounts, throughVarRun(path), (candidate) => throughVarRun(candidate.path));
  return mount && { mount, below: cleanPath(throughVarRun(path).slice(throughVarRun(mount.path).length)).slice(1) };
}

const SCHEDULER_BLAMES_VOLUME =
  /unbound immediate PersistentVolumeClaims|persistentvolumeclaim "|volume node affinity conflict|PersistentVolume's node affinity|available persistent volumes|no available volume zone|max volume count|ReadWriteOncePod|bound to non-existent/;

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
