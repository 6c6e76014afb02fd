import { containersOf } from '../declared/spec.ts';
import { NOT_STARTED } from '../declared/status.ts';
import type { Subject } from '../declared/subject.ts';
import type { NodeQuestion } from '../linux/observation.ts';
import { Questions, runtimeId } from '../model/node/questions.ts';
import { modelPod, type Pod } from '../model/pod/pod.ts';
import { unique } from '../shared/collections.ts';
import { chooseNodes, whyProbeIsOff } from './probe-plan.ts';
import type { Prober, Visit } from './prober.ts';
import type { Request } from './request.ts';
import { settle, type Engine, type Group } from './settle.ts';
import type { Source } from './source.ts';
import { Watch } from './watch.ts';

export interface Observer extends Engine {
  readonly request: Request;
  readonly source: Source;
  readonly watch: Watch;
  /** All that the report will want to know of a pod. */
  readonly look: (pod: Pod) => unknown;
}

/** Chooses the nodes, and has the rules put their questions. Returns the pods that will be looked at. */
export async function planProbes(observer: Observer): Promise<Subject[]> {
  const { request, source, watch, world, factSource } = observer;
  const byExec = request.probe.mode === 'exec';
  if (!source.prober || (!byExec && whyProbeIsOff(request))) return [];
  const { reasons, peers } = byExec ? runningPods(source.subjects) : await survey(observer);
  const { nodes, skipped } = await world.facts.settle(factSource, () =>
    chooseNodes(reasons, peers, world.facts, request),
  );
  for (const node of nodes) watch.questions.set(node, new Questions());
  for (const [node, why] of skipped) watch.nodeAnswers.set(node, why);

  const subjects = unique([...source.subjects, ...peers]).filter((subject) => watch.questionsFor(subject));
  await settle(subjects, observer, observer.look);
  for (const questions of watch.questions.values()) questions.close();
  return subjects;
}

interface Survey {
  readonly reasons: readonly Subject[];
  /** Pods that a rule wants seen for another pod's sake. The user may not have asked about them. */
  readonly peers: readonly Subject[];
}

function runningPods(subjects: readonly Subject[]): Survey {
  return { reasons: subjects.filter(({ states }) => states.some(({ id }) => id)), peers: [] };
}

/** Runs the rules as if no node were probed, to hear what they would find worth a debug pod. */
async function survey(observer: Observer): Promise<Survey> {
  const { request, source, watch, look } = observer;
  const placed = source.subjects.filter(({ node }) => node !== undefined);
  const reasons: Group[] = [];
  const others: Subject[] = [];
  watch.surveying = true;
  await settle(
    placed,
    observer,
    (pod) => watch.survey(() => look(pod)),
    (_, group, wanted) => {
      if (wanted.delete(group[0]) || request.probe.mode === 'always') reasons.push(group);
      others.push(...wanted);
    },
  );
  watch.surveying = false;
  const selected = new Map(others.length > 0 ? placed.map((subject) => [subject.uid, subject]) : []);
  return { reasons: reasons.flat(), peers: unique(others.map((peer) => selected.get(peer.uid) ?? peer)) };
}

export function nodeQuestions({ watch, request }: Observer): Map<string, NodeQuestion> {
  const asked = request.probe.mode === 'exec' ? [] : [...watch.questions];
  return new Map(asked.map(([node, questions]) => [node, questions.forDebugPod()]));
}

/** Runs the probes, and gives their answers to the lookout. */
export async function observe(subjects: readonly Subject[], observer: Observer): Promise<void> {
  const { request, source, watch, world } = observer;
  if (!source.prober) return;
  if (request.probe.mode === 'exec') return observeByExec(source.prober, observer);
  if (watch.questions.size === 0) return;
  for (const [node, answer] of await source.prober.probeNodes(nodeQuestions(observer))) {
    watch.nodeAnswers.set(node, answer);
  }
  watch.observed = subjects
    .filter((subject) => watch.observationOf(subject).state === 'known')
    .map((subject) => modelPod(subject, world));
}

async function observeByExec(prober: Prober, { request, source, watch }: Observer): Promise<void> {
  const visits: Visit[] = [];
  for (const subject of source.subjects) {
    for (const [index, { container }] of containersOf(subject.shape.spec).entries()) {
      const id = runtimeId({ state: subject.states[index] ?? NOT_STARTED });
      if (id === undefined || (request.report.container ?? container.name) !== container.name) continue;
      const skipped = watch.nodeAnswers.get(subject.node ?? '');
      const target = { namespace: subject.shape.namespace, pod: subject.name ?? '', container: container.name };
      if (skipped?.state === 'unknown') watch.containerAnswers.set(id, skipped);
      else visits.push({ id, target, paths: watch.questionsFor(subject)?.forExec(id) ?? [] });
    }
  }
  for (const [id, answer] of await prober.visit(visits)) watch.containerAnswers.set(id, answer);
}
