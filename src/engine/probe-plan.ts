import { unknown, valueOf, type Unknown } from '../shared/fact.ts';
import { modelPod, type Pod, type World } from '../model/pod/pod.ts';
import { isFailing, type Subject } from '../declared/subject.ts';
import { workloadOf } from '../model/pod/workload.ts';
import { byKeys, groupBy } from '../shared/collections.ts';
import type { Request } from './request.ts';

const off = (why: string): Unknown => unknown('probe-off', why);
const NO_NODE = off('the pod has no node to look at');
const NOT_CHOSEN = off('no debug pod looked at the node; use --probe=always');

/** Why no debug pod runs at all, if so. */
export function whyProbeIsOff({ files, probe, scope }: Request): Unknown | undefined {
  if (files && !files.live) return off('files do not show a node; add --live --probe=always');
  if (probe.mode === 'never') return off('--probe=never keeps the debug pod from looking at the node');
  if (probe.mode === 'exec')
    return off('--probe=exec sees only inside running containers; --probe=always looks at the node');
  if (probe.mode === 'always') return undefined;
  if (files) return off('nodes are probed for a manifest only with --probe=always');
  if (scope.allNamespaces && probe.namespace === undefined)
    return off('with -A, debug pods run only where --probe-namespace says');
  return undefined;
}

export function whyNotProbed(subject: Subject, probeOff: Unknown | undefined): Unknown {
  return probeOff ?? (subject.node === undefined ? NO_NODE : NOT_CHOSEN);
}

function hasHostPath({ volumes }: Pod): boolean {
  return volumes.some(({ host }) => host);
}

/** Whether a pod is a reason to probe its node. */
export function callsForProbe(subject: Subject, world: World, { probe, scope }: Request): boolean {
  if (subject.node === undefined) return false;
  const failing = isFailing(subject);
  if (probe.mode === 'always' || (failing && !scope.audit)) return true;
  const { volumes = [] } = subject.shape.spec;
  if (!volumes.some(({ hostPath, persistentVolumeClaim, ephemeral }) => hostPath ?? persistentVolumeClaim ?? ephemeral))
    return false;
  const pod = modelPod(subject, world);
  return hasHostPath(pod) || (pod.volumes.some(({ claim }) => claim) && (failing || !scope.audit));
}

/** The failing pods for which a healthy replica is worth comparing with. */
export function inNeedOfPeer(subjects: readonly Subject[], world: World): Subject[] {
  return subjects.filter(
    (subject) => isFailing(subject) && subject.shape.owner.kind !== 'Pod' && hasHostPath(modelPod(subject, world)),
  );
}

/** A healthy pod of the same workload on another node. */
export function healthyPeerOf(subject: Subject, { facts }: World): Subject | undefined {
  const { label } = workloadOf(subject.shape, facts);
  const pods = valueOf(facts.get('namespacePods', '', subject.shape.namespace)) ?? [];
  return pods.find(
    (other) =>
      other.node !== undefined &&
      other.node !== subject.node &&
      !isFailing(other) &&
      other.states.some(({ phase }) => phase === 'running') &&
      workloadOf(other.shape, facts).label === label,
  );
}

export interface NodePlan {
  /** In order of urgency. */
  readonly nodes: readonly string[];
  readonly skipped: ReadonlyMap<string, Unknown>;
}

/** Nodes with failing pods come first, then those of their healthy peers. */
export function chooseNodes(
  reasons: readonly Subject[],
  peers: readonly Subject[],
  world: World,
  { probe }: Request,
): NodePlan {
  const urgency = (subjects: readonly Subject[]): number =>
    subjects.some(isFailing) ? 0 : subjects.some((s) => peers.includes(s)) ? 1 : 2;
  const candidates = [...groupBy([...reasons, ...peers], ({ node }) => node ?? '')]
    .map(([name, subjects]) => ({
      name,
      urgency: urgency(subjects),
      windows: subjects.some(({ shape }) => shape.spec.os),
    }))
    .sort(
      byKeys(
        (node) => node.urgency,
        (node) => node.name,
      ),
    );
  const tooMany = unknown('max-nodes', `only ${probe.maxNodes} nodes are probed; raise --max-nodes`);

  const nodes: string[] = [];
  const skipped = new Map<string, Unknown>();
  for (const { name, windows } of candidates) {
    const obstacle =
      (probe.mode === 'exec' ? undefined : obstacleOn(name, windows, world)) ??
      (nodes.length >= probe.maxNodes ? tooMany : undefined);
    if (obstacle) skipped.set(name, obstacle);
    else nodes.push(name);
  }
  return { nodes, skipped };
}

function obstacleOn(name: string, runsWindowsPod: boolean, { facts }: World): Unknown | undefined {
  const fact = facts.peek('Node', name);
  const node = valueOf(fact);
  if (node?.windows ?? runsWindowsPod) return unknown('unsupported', 'the debug pod cannot run on a Windows node');
  if (fact?.state === 'absent') return unknown('probe-refused', 'the node does not exist');
  return node?.ready === false
    ? unknown('probe-refused', 'the node is not Ready, so a debug pod would not start')
    : undefined;
}
