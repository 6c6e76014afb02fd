import type { V1Taint, V1Toleration } from '@kubernetes/client-node';
import { matchesNodeSelector, nodeMatches, selectorToString } from '../../declared/selector.ts';
import type { Placement } from '../../declared/status.ts';
import type { NodeInfo } from '../../facts/api/node.ts';
import type { PersistentVolumeInfo } from '../../facts/api/persistent-volume.ts';
import { listOf } from '../../shared/text.ts';

const TOPOLOGY_LABEL = /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/;

/** By its node affinity, or by the zone labels that older volumes have in its place. */
export function reaches({ spec, labels = {} }: PersistentVolumeInfo, node: NodeInfo): boolean {
  const { required } = spec.nodeAffinity ?? {};
  const inZone = Object.entries(labels).every(
    ([key, value]) =>
      !TOPOLOGY_LABEL.test(key) || node.labels[key] === undefined || value.split('__').includes(node.labels[key]),
  );
  return inZone && (!required || matchesNodeSelector(required, node));
}

/** "node node-1", or "topology.kubernetes.io/zone in (a)". Undefined for a volume that every node reaches. */
export function describeReach({ spec, labels = {} }: PersistentVolumeInfo): string | undefined {
  const terms = spec.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  const described = terms.map(({ matchExpressions = [], matchFields = [] }) => {
    const [only, ...others] = [...matchExpressions, ...matchFields];
    const isOne = others.length === 0 && only?.operator === 'In';
    if (isOne && /^(kubernetes\.io\/hostname|metadata\.name)$/.test(only.key))
      return `node ${listOf(only.values ?? [])}`;
    if (isOne && only.key.endsWith('/zone')) return `zone ${listOf(only.values ?? [])}`;
    return `nodes with ${selectorToString({ matchExpressions: [...matchExpressions, ...matchFields] })}`;
  });
  const zone = Object.entries(labels).find(([key]) => TOPOLOGY_LABEL.test(key) && key.endsWith('/zone'))?.[1];
  return described.join(' or ') || (zone && `zone ${zone}`);
}

/** Why a pod may not go to a node, as far as its own spec and the node's state say. */
export function whyNotOn(node: NodeInfo, placement: Placement): string | undefined {
  if (!nodeMatches(placement, node)) return "does not match the pod's nodeSelector or affinity";
  if (!node.ready) return 'is not Ready';
  const taint = node.taints.find((each) => !placement.tolerations?.some((toleration) => tolerates(toleration, each)));
  if (!taint) return undefined;
  return node.cordoned ? 'is cordoned' : `has the taint ${taint.key}, which the pod does not tolerate`;
}

function tolerates({ key, operator, value = '', effect }: V1Toleration, taint: V1Taint): boolean {
  const isSame = (!key || key === taint.key) && (!effect || effect === taint.effect);
  return isSame && (operator === 'Exists' || value === (taint.value ?? ''));
}
