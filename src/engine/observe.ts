import type { V1Pod } from '@kubernetes/client-node';
import type { ApiClient } from '../kube/client.ts';
import type { Unknown } from '../shared/fact.ts';
import type { NodeQuestion } from '../linux/observation.ts';
import { runtimeId } from '../model/node/observed.ts';
import { modelPod, type World } from '../model/pod/pod.ts';
import { insideQuestion, nodeQuestion } from '../model/node/questions.ts';
import type { Subject } from '../declared/subject.ts';
import type { ProbeSettings } from '../sources/probe/settings.ts';
import { groupBy, unique } from '../shared/collections.ts';
import { forEachLimited } from '../shared/concurrency.ts';
import { plural } from '../shared/text.ts';
import { gather } from './gather.ts';
import { callsForProbe, chooseNodes, healthyPeerOf, inNeedOfPeer, whyProbeIsOff } from './probe-plan.ts';
import type { Request, Services } from './request.ts';
import type { Source } from './source.ts';

const PARALLEL_EXECS = 8;

export interface Observer {
  readonly request: Request;
  readonly services: Services;
  readonly source: Source;
  readonly world: World;
}

export interface Probes {
  readonly questions: ReadonlyMap<string, NodeQuestion>;
  /** Healthy pods from outside the selection, which are observed only to compare with. */
  readonly peers: readonly Subject[];
}

/** Decides what to ask of which node, and notes why the other nodes go unobserved. */
export async function planProbes({ request, services, source, world }: Observer): Promise<Probes> {
  if (whyProbeIsOff(request)) return { questions: new Map(), peers: [] };
  const { subjects, factSource } = source;
  const { facts } = world;
  const reasons = subjects.filter((subject) => callsForProbe(subject, world, request));

  const failing = inNeedOfPeer(reasons, world);
  for (const { shape } of failing) facts.get('namespacePods', '', shape.namespace);
  await factSource.fetch(facts.takeNeeds(), facts);
  const selected = new Map(subjects.map((subject) => [subject.uid, subject]));
  const peers = unique(failing.map((subject) => healthyPeerOf(subject, world))).map(
    (peer) => selected.get(peer.uid) ?? peer,
  );
  // Telling the neighbours' workloads apart asked for owners that nothing else needs.
  facts.takeNeeds();
  const outsiders = peers.filter(({ uid }) => !selected.has(uid));
  await gather(outsiders, world, factSource, services.status);

  const { nodes, skipped } = chooseNodes(reasons, peers, world, request);
  for (const [name, why] of skipped) facts.set({ kind: 'nodeObservation', name, namespace: '' }, why);
  const onNode = groupBy([...subjects, ...outsiders], ({ node }) => node);
  const questionFor = (node: string): NodeQuestion =>
    nodeQuestion(
      (onNode.get(node) ?? []).map((subject) => modelPod(subject, world)),
      request.report.tracedPath,
    );
  return { questions: new Map(nodes.map((node) => [node, questionFor(node)])), peers: outsiders };
}

function settingsOf({ probe, scope }: Request, client: ApiClient): ProbeSettings {
  return {
    image: probe.image,
    timeoutMs: probe.timeoutMs,
    namespace: probe.namespace ?? scope.namespace ?? client.namespace,
  };
}

export async function debugPodsFor({ questions }: Probes, { request, source: { client } }: Observer): Promise<V1Pod[]> {
  const { debugPod } = await import('../sources/probe/pod.ts');
  return client ? [...questions].map(([node, question]) => debugPod(node, question, settingsOf(request, client))) : [];
}

/** Runs the probes, and adds what they saw to the facts. */
export async function observe({ questions }: Probes, observer: Observer): Promise<void> {
  const { request, services, source, world } = observer;
  if (!source.client) return;
  if (request.probe.mode === 'exec') return observeFromInside(source.client, observer);
  if (questions.size === 0) return;
  const { probeNodes } = await import('../sources/probe/nodes.ts');
  for (const [name, fact] of await probeNodes(source.client, questions, settingsOf(request, source.client), services)) {
    world.facts.set({ kind: 'nodeObservation', name, namespace: '' }, fact);
  }
}

async function observeFromInside(client: ApiClient, { request, services, source, world }: Observer): Promise<void> {
  const { observeByExec } = await import('../sources/probe/exec.ts');
  const { container: only, tracedPath } = request.report;
  const running = source.subjects.filter(({ states }) => states.some(({ id }) => id));
  const { skipped } = chooseNodes(running, [], world, request);
  const containers = running
    .flatMap((subject) => modelPod(subject, world).containers)
    .filter(({ name, state }) => state.id && (only ?? name) === name);
  const visited = containers.filter(({ pod }) => !skipped.has(pod.subject.node ?? ''));
  if (visited.length > 0)
    services.status.notice(
      `Reading inside ${plural(visited.length, 'container')} in context "${client.context}", through exec`,
    );

  const forbidden = new Map<string, Unknown>();
  let done = 0;
  await forEachLimited(containers, PARALLEL_EXECS, async (container) => {
    const { subject, shape } = container.pod;
    const target = { namespace: shape.namespace, pod: subject.name ?? '', container: container.name };
    const fact =
      skipped.get(subject.node ?? '') ??
      forbidden.get(shape.namespace) ??
      (await observeByExec(client, target, insideQuestion(container, tracedPath), request.probe.timeoutMs));
    if (fact.state === 'unknown' && fact.reason === 'forbidden') forbidden.set(shape.namespace, fact);
    world.facts.set({ kind: 'containerObservation', name: runtimeId(container) ?? '', namespace: '' }, fact);
    services.status.progress(`Read ${++done} of ${plural(containers.length, 'container')}`);
  });
}
