import { setMaxListeners } from 'node:events';
import type { V1Pod } from '@kubernetes/client-node';
import { type ApiClient, isApiError } from '../../kube/client.ts';
import { known, type Known, type Unknown } from '../../shared/fact.ts';
import type { NodeObservation, NodeQuestion } from '../../linux/observation.ts';
import { plural } from '../../shared/text.ts';
import { parseAnswer, unpackAnswer } from './answer.ts';
import { awaitAnswer, type Outcome } from './await-answer.ts';
import { Launcher, type ProbeHost } from './launcher.ts';
import { findStuck, sweep } from './leftovers.ts';
import { debugPod, debugPodName, withoutPropagation } from './pod.ts';
import { DebugPods } from './pods-api.ts';
import * as refusals from './refusals.ts';
import { LEFT_HANGING } from './script/program.ts';
import type { ProbeSettings } from './settings.ts';
import { within } from './time.ts';

type Result = Known<NodeObservation> | Unknown;

interface Run {
  readonly api: DebugPods;
  readonly launcher: Launcher;
  readonly settings: ProbeSettings;
  readonly host: ProbeHost;
  readonly pollMs: number;
  /** Fires when the program is on its way out. */
  readonly stop: AbortSignal;
}

/** Asks each node its question through a debug pod. A probe that fails gives `Unknown`, never an exception. */
export async function probeNodes(
  client: ApiClient,
  questions: ReadonlyMap<string, NodeQuestion>,
  settings: ProbeSettings,
  host: ProbeHost,
): Promise<Map<string, Result>> {
  if (questions.size === 0) return new Map();
  const stopping = new AbortController();
  const stop = stopping.signal;
  setMaxListeners(0, stop);
  const finish = host.cleanup.add(async () => stopping.abort());
  try {
    const api = new DebugPods(client, settings.namespace);
    const earlier = await within(settings.timeoutMs, (signal) => preflight(api, settings, signal), stop);
    if (!Array.isArray(earlier)) return new Map([...questions.keys()].map((node) => [node, earlier]));

    const nodes = plural(questions.size, 'node');
    host.status.notice(
      `Starting a debug pod on ${nodes}, in namespace "${settings.namespace}" of context "${client.context}".`,
    );
    const launcher = new Launcher(api, settings, host, stop);
    // At most 40 polls a second, however many nodes there are.
    const run: Run = { api, launcher, settings, host, stop, pollMs: Math.max(50, 25 * questions.size) };
    let done = 0;
    const showProgress = (): void => host.status.progress(`Probing ${nodes}: ${done} done`);
    showProgress();
    const results = await Promise.all(
      [...questions].map(async ([node, question]): Promise<[string, Result]> => {
        const stuck = await findStuck(api, earlier, node, stop);
        const result = stuck ? refusals.stuck(stuck, settings) : await probeNode(run, node, question);
        done++;
        showProgress();
        return [node, result];
      }),
    );
    if (!stop.aborted) await sweep(api, earlier, launcher.serverTime ?? Date.now(), stop);
    return new Map(results);
  } finally {
    await finish();
  }
}

/**
 * Lists earlier debug pods, and in the same round trip learns whether a new one could be read and deleted: for a name
 * that no pod has, the server says "forbidden" before it says "not found".
 */
async function preflight(api: DebugPods, settings: ProbeSettings, signal: AbortSignal): Promise<V1Pod[] | Unknown> {
  const unused = debugPodName();
  const [deletion, log, list] = await Promise.allSettled([
    api.delete(unused, signal, { dryRun: 'All' }),
    api.lastLogLine(unused, signal),
    api.all(signal),
  ]);
  if (signal.aborted) return refusals.timedOut(settings);
  if (deletion.status === 'rejected' && isApiError(deletion.reason, 403))
    return refusals.forbidden('delete pods', settings);
  if (log.status === 'rejected' && isApiError(log.reason, 403)) return refusals.forbidden('get pods/log', settings);
  return list.status === 'fulfilled' ? list.value : refusals.requestFailed('list pods', list.reason, settings);
}

async function probeNode(run: Run, node: string, question: NodeQuestion): Promise<Result> {
  let outcome = await runPod(run, debugPod(node, question, run.settings));
  if (outcome.state === 'no-propagation') {
    outcome = await runPod(run, withoutPropagation(debugPod(node, question, run.settings)));
  }
  if (outcome.state === 'no-propagation') return outcome.failure;
  if (outcome.state === 'unknown') return run.stop.aborted ? refusals.INTERRUPTED : outcome;

  if (outcome.log.at(-1)?.endsWith(LEFT_HANGING)) {
    const name = `${run.settings.namespace}/${outcome.pod.metadata?.name}`;
    run.host.status.notice(`A mount on ${node} hangs. The debug pod ${name} may stay Terminating until it answers.`);
  }
  const observation = parseAnswer(unpackAnswer(outcome.log) ?? '', question);
  return observation ? known(observation) : refusals.unanswered(outcome.pod, [], run.settings);
}

async function runPod({ api, launcher, settings, pollMs, stop }: Run, pod: V1Pod): Promise<Outcome> {
  const launched = await launcher.launch(pod);
  if (launched.state === 'unknown') return launched;
  const outcome = await within(
    settings.timeoutMs,
    (signal) => awaitAnswer(api, launched.name, settings, pollMs, signal),
    stop,
  );
  await launched.remove(outcome === refusals.NOT_PICKED_UP);
  return outcome;
}
