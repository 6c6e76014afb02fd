import { GATE_NAMES, isGateName, KUBELET_SINCE, type GateValues } from '../../declared/gates.ts';
import { apiPath, isApiError } from '../../kube/client.ts';
import { known, unknown, type Fact } from '../../shared/fact.ts';
import { isRecord } from '../../shared/json.ts';
import { atLeast, parseVersion } from '../../shared/version.ts';
import { KUBELET_TOO_SLOW, oneByOne, refusalAsFact, type Cluster, type FactKind } from '../kind.ts';
import { coreGrant } from '../roles.ts';

const GATE_METRIC = /^kubernetes_feature_enabled\{name="(\w+)"[^}]*\} ([01])$/gm;

/** By `NODE/VERSION`: the gates that the node's kubelet reports. */
export const kubeletGates: FactKind<GateValues> = {
  grants: [coreGrant('kubelet-gates', 'nodes/proxy', ['get'], "A kubelet's feature gates")],
  fromCluster: oneByOne(({ name }, cluster) => {
    const [node = '', version = ''] = name.split('/');
    return fetchGates(cluster, node, version);
  }),
};

/** `/metrics` gives every gate's value, and `/configz` those that were set. */
async function fetchGates(cluster: Cluster, node: string, kubeletVersion: string): Promise<Fact<GateValues>> {
  const signal = AbortSignal.timeout(cluster.kubeletTimeoutMs);
  const read = (page: string): Promise<string> =>
    cluster.client.text(apiPath('v1', undefined, 'nodes', node, 'proxy', page), { signal });
  const version = parseVersion(kubeletVersion);
  try {
    const hasMetric = version !== undefined && atLeast(version, KUBELET_SINCE.gateMetrics);
    const metrics = hasMetric
      ? await read('metrics').catch((error: unknown) => (isApiError(error, 404) ? '' : Promise.reject(error)))
      : '';
    const all = [...metrics.matchAll(GATE_METRIC)].map(([, name = '', value]) => [name, value === '1'] as const);
    if (all.length > 0) return known(Object.fromEntries(all.filter(([name]) => isGateName(name))));

    let set: unknown = JSON.parse(await read('configz'));
    for (const key of ['kubeletconfig', 'featureGates']) set = isRecord(set) ? set[key] : undefined;
    const gates = isRecord(set) ? set : {};
    return known(
      Object.fromEntries(
        GATE_NAMES.flatMap((name) => (typeof gates[name] === 'boolean' ? [[name, gates[name]] as const] : [])),
      ),
    );
  } catch (error) {
    if (signal.aborted) return KUBELET_TOO_SLOW;
    return isApiError(error, 403)
      ? refusalAsFact(error, 'get nodes/proxy')
      : unknown('unsupported', 'the kubelet did not answer');
  }
}
