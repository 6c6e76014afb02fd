import type { V1Pod } from '@kubernetes/client-node';
import type { Refusal } from '../sources/files/read/manifest.ts';
import { valueOf } from '../shared/fact.ts';
import { Facts } from '../facts/store.ts';
import { GATE_NAMES, settableVersions, stageOf } from '../declared/gates.ts';
import { Kubelet } from '../model/pod/kubelet.ts';
import type { World } from '../model/pod/pod.ts';
import { containersOf } from '../declared/spec.ts';
import type { Subject } from '../declared/subject.ts';
import { unique } from '../shared/collections.ts';
import { UserError } from '../shared/errors.ts';
import type { Status } from '../shared/status.ts';
import { listOf } from '../shared/text.ts';
import { evaluate, type Evaluation } from './evaluate.ts';
import { gather } from './gather.ts';
import { debugPodsFor, observe, planProbes, type Observer } from './observe.ts';
import { whyNotProbed, whyProbeIsOff } from './probe-plan.ts';
import type { Request, Services } from './request.ts';
import { openSource } from './source.ts';

export interface Outcome extends Evaluation {
  /** The input that could not be read. The report covers the rest. */
  readonly refusals: readonly Refusal[];
}

export async function run(request: Request, services: Services): Promise<Outcome> {
  const observer = await read(request, services);
  const probes = await planProbes(observer);
  await observe(probes, observer);
  services.status.progress('Checking');
  return { ...evaluate(observer, probes.peers), refusals: observer.source.refusals };
}

/** The debug pods that `run` would create. */
export async function plannedDebugPods(
  request: Request,
  services: Services,
): Promise<{ pods: V1Pod[]; refusals: readonly Refusal[] }> {
  const observer = await read(request, services);
  return { pods: await debugPodsFor(await planProbes(observer), observer), refusals: observer.source.refusals };
}

async function read(request: Request, services: Services): Promise<Observer> {
  const facts = new Facts();
  const probeOff = whyProbeIsOff(request);
  const world: World = {
    facts,
    assumptions: request.assumptions,
    observationOf(subject) {
      const observation = subject.node === undefined ? undefined : facts.peek('nodeObservation', subject.node);
      return observation && observation.state !== 'absent' ? observation : whyNotProbed(subject, probeOff);
    },
  };
  const source = await openSource(request, services, facts);
  if (source.refusals.length === 0) requireContainer(request.report.container, source.subjects);
  await gather(source.subjects, world, source.factSource, services.status);
  noticeIdleGates(source.subjects, world, services.status);
  return { request, services, source, world };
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
  const kubelets = [...new Set(subjects.map(({ node }) => node))].map((node) => new Kubelet(node, facts, assumptions));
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
