import type { V1Pod } from '@kubernetes/client-node';
import { isFinished } from '../../declared/status.ts';
import type { DebugPods } from './pods-api.ts';
import { containerOf } from './refusals.ts';
import { ANSWER_ENDS, LEFT_HANGING } from './script/program.ts';
import { pause, within } from './time.ts';

/** A healthy pod is gone well within this, once it is deleted or past its deadline. */
const OVERDUE_MS = 20_000;
/** How long a suspect is watched. That also keeps a wrong clock here from blaming someone else's healthy probe. */
const WATCH_MS = 4000;
const SWEEP_MS = 3000;

export function timeOf(timestamp: Date | string | undefined): number {
  return timestamp === undefined ? NaN : new Date(timestamp).getTime();
}

function deadlineOf({ metadata, spec, status }: V1Pod): number {
  return timeOf(status?.startTime ?? metadata?.creationTimestamp) + (spec?.activeDeadlineSeconds ?? NaN) * 1000;
}

function hasEnded(pod: V1Pod): boolean {
  const state = containerOf(pod)?.state;
  return state?.terminated !== undefined || (isFinished(pod) && !state?.running);
}

/** Deletes what a killed run left behind. Before its deadline, a finished pod may still be waiting for its reader. */
export async function sweep(api: DebugPods, pods: readonly V1Pod[], now: number, stop: AbortSignal): Promise<void> {
  const names = pods
    .filter((pod) => isFinished(pod) && !pod.metadata?.deletionTimestamp && deadlineOf(pod) < now)
    .flatMap((pod) => pod.metadata?.name ?? []);
  await within(SWEEP_MS, (signal) => Promise.allSettled(names.map((name) => api.delete(name, signal))), stop);
}

/** The earlier debug pod on this node that cannot end, if there is one. Another would only hang beside it. */
export async function findStuck(
  api: DebugPods,
  pods: readonly V1Pod[],
  node: string,
  stop: AbortSignal,
): Promise<V1Pod | undefined> {
  const candidates = pods.filter((pod) => pod.spec?.nodeName === node && !hasEnded(pod));
  const verdicts = await Promise.all(
    candidates.map((pod) => within(WATCH_MS, (signal) => isStuck(api, pod, signal), stop)),
  );
  return candidates[verdicts.indexOf(true)];
}

async function isStuck(api: DebugPods, pod: V1Pod, signal: AbortSignal): Promise<boolean> {
  const name = pod.metadata?.name ?? '';
  const overdue = [timeOf(pod.metadata?.deletionTimestamp), deadlineOf(pod)].some(
    (due) => due + OVERDUE_MS < Date.now(),
  );
  if (!overdue && !containerOf(pod)?.state?.running) return false;
  const lastLine = await api.lastLogLine(name, signal).catch(() => '');
  // One that ended with nothing hanging only waits for a busy kubelet.
  if (overdue ? lastLine === ANSWER_ENDS : !lastLine.endsWith(LEFT_HANGING)) return false;
  while (!signal.aborted) {
    const current = await api.find(name, signal).catch(() => pod);
    if (!current || hasEnded(current)) return false;
    await pause(500, signal);
  }
  return true;
}
