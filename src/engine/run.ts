import type { V1Pod } from '@kubernetes/client-node';
import { GATE_NAMES, settableVersions, stageOf } from '../declared/gates.ts';
import { containersOf } from '../declared/spec.ts';
import type { Subject } from '../declared/subject.ts';
import { nodes } from '../facts/api/node.ts';
import { selectedPods } from '../facts/api/pods.ts';
import { Facts } from '../facts/store.ts';
import { Kubelet } from '../model/pod/kubelet.ts';
import type { Pod, World } from '../model/pod/pod.ts';
import { ReportBuilder } from '../report/builder.ts';
import { describeObject } from '../report/objects.ts';
import type { Result } from '../report/report.ts';
import type { Diagnosis } from '../rules/rule.ts';
import { groupBy, unique } from '../shared/collections.ts';
import { UserError } from '../shared/errors.ts';
import { known, valueOf } from '../shared/fact.ts';
import type { Status } from '../shared/status.ts';
import { listOf } from '../shared/text.ts';
import type { Refusal } from '../sources/files/read/manifest.ts';
import { focusOn } from './objects.ts';
import { nodeQuestions, observe, planProbes, type Observer } from './observe.ts';
import { whyProbeIsOff } from './probe-plan.ts';
import type { Request, Services } from './request.ts';
import { settle } from './settle.ts';
import { openSource } from './source.ts';
import { Watch } from './watch.ts';

const MOST_READ_IN_FULL = 50;

export interface Outcome extends Result {
  /** Kept only where every pod is examined by itself. */
  readonly diagnoses: readonly Diagnosis[];
  /** The input that could not be read. The report covers the rest. */
  readonly refusals: readonly Refusal[];
  /** Runs something that reads the pods' models, and fetches what it asks for. */
  readonly settle: <T>(read: () => T) => Promise<T>;
}

/** `open` finds the pods, and says where to learn more. */
export async function run(request: Request, services: Services, open = openSource): Promise<Outcome> {
  const { observer, builder } = await prepare(request, services, open);
  const { source, world } = observer;
  await observe(await planProbes(observer), observer);

  services.status.progress('Checking');
  const diagnoses: Diagnosis[] = [];
  await settle(
    source.subjects,
    observer,
    (pod) => builder.assess(pod),
    (pod, group, assessment) => {
      const counted = assessment ? builder.add(pod, group, assessment) : [];
      if (request.report.detailed) diagnoses.push(...counted);
    },
  );
  for (const [node, answer] of request.probe.mode === 'always' ? observer.watch.nodeAnswers : []) {
    if (answer.state === 'unknown' && answer.reason !== 'probe-off') builder.addUnobserved(node, answer);
  }
  noticeIdleGates(source.subjects, world, services.status);
  for (const notice of builder.notices) services.status.notice(notice);
  const { report, ...result } = builder.finish();
  const described = () => source.objects?.flatMap((object) => describeObject(object, world.facts) ?? []);
  const objects = await world.facts.settle(source.factSource, described);
  return {
    ...result,
    report: { ...report, objects },
    diagnoses,
    refusals: source.refusals,
    settle: (read) => world.facts.settle(source.factSource, read),
  };
}

/** The debug pods that `run` would create. */
export async function plannedDebugPods(
  request: Request,
  services: Services,
): Promise<{ pods: V1Pod[]; refusals: readonly Refusal[] }> {
  const { observer } = await prepare(request, services, openSource);
  const { prober, refusals } = observer.source;
  await planProbes(observer);
  return { pods: (await prober?.debugPods(nodeQuestions(observer))) ?? [], refusals };
}

async function prepare(
  request: Request,
  services: Services,
  open: typeof openSource,
): Promise<{ observer: Observer; builder: ReportBuilder }> {
  const facts = new Facts();
  const source = await open(request, services, facts);
  if (source.refusals.length === 0) requireContainer(request.report.container, source.subjects);
  for (const [namespace, subjects] of groupBy(source.subjects, ({ shape }) => shape.namespace)) {
    facts.set(selectedPods, { name: '', namespace }, known(subjects));
  }
  const watch = new Watch(whyProbeIsOff(request));
  const { inventory } = request.report;
  const thorough = !inventory && source.subjects.filter(({ shape }) => !shape.claimOnly).length <= MOST_READ_IN_FULL;
  if (!thorough && !request.files && !inventory) {
    services.status.notice(
      `With more than ${MOST_READ_IN_FULL} pods, only the logs of failing containers are read. Name a pod to read all of its own.`,
    );
  }
  const world: World = {
    facts,
    assumptions: request.assumptions,
    named: !request.scope.audit,
    thorough,
    now: request.files && !request.files.live ? undefined : Date.now() / 1000,
    lookout: watch,
  };
  const builder = new ReportBuilder({ ...request.report, focus: source.objects && focusOn(source.objects) }, source);
  const look = (pod: Pod): unknown => builder.assess(pod);
  const { factSource } = source;
  return { observer: { request, source, factSource, status: services.status, world, watch, look }, builder };
}

function requireContainer(name: string | undefined, subjects: readonly Subject[]): void {
  if (name === undefined) return;
  const names = unique(
    subjects.flatMap(({ shape }) => containersOf(shape.spec).map(({ container }) => container.name)),
  );
  if (!names.includes(name))
    throw new UserError(
      `there is no container "${name}"; there ${names.length === 1 ? 'is' : 'are'} ${listOf(names, 8)}`,
    );
}

function noticeIdleGates(subjects: readonly Subject[], { facts, assumptions }: World, status: Status): void {
  const flagged = GATE_NAMES.filter((name) => assumptions.gates[name] !== undefined);
  if (flagged.length === 0) return;
  const kubelets = [...new Set(subjects.map(({ node }) => node))].map(
    (name) => new Kubelet(name === undefined ? undefined : facts.get(nodes, name), facts, assumptions),
  );
  for (const name of flagged) {
    const idle = kubelets.filter(({ versions }) =>
      valueOf(versions)?.every((version) => stageOf(name, version).gate !== 'settable'),
    );
    if (idle.length === 0) continue;
    status.notice(
      `The gate ${name} has no effect on kubelet ${listOf(unique(idle.map(({ label }) => label)))}; it has in ${settableVersions(name)}.`,
    );
  }
}
