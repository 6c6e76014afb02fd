import { apiPath, isApiError, type ApiClient } from '../../kube/client.ts';
import { ABSENT, known, unknown, type Fact } from '../../shared/fact.ts';
import { GATE_NAMES, isGateName, KUBELET_SINCE, type GateValues } from '../../declared/gates.ts';
import { findLoggedError, LOG_TAIL_LINES, type LoggedError } from '../../linux/log.ts';
import { isRecord } from '../../shared/json.ts';
import { atLeast, parseVersion } from '../../shared/version.ts';
import { refusalAsFact } from './resources.ts';

/** What the API server fetches from a kubelet for us. A node that is down must not hold up the report. */
const KUBELET_TIMEOUT_MS = 4000;
const LONGEST_LOG_BYTES = 1 << 20;
const GATE_METRIC = /^kubernetes_feature_enabled\{name="(\w+)"[^}]*\} ([01])$/gm;

/** `/metrics` gives every gate's value, and `/configz` those that were set. */
export async function fetchGates(client: ApiClient, node: string, kubeletVersion: string): Promise<Fact<GateValues>> {
  const signal = AbortSignal.timeout(KUBELET_TIMEOUT_MS);
  const read = (page: string): Promise<string> =>
    client.text(apiPath('v1', undefined, 'nodes', node, 'proxy', page), { signal });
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
    return isApiError(error, 403)
      ? refusalAsFact(error, 'get nodes/proxy')
      : unknown('unsupported', 'the kubelet did not answer');
  }
}

/** `name` is `POD/CONTAINER/current` or `POD/CONTAINER/previous`. */
export async function fetchLoggedError(client: ApiClient, namespace: string, name: string): Promise<Fact<LoggedError>> {
  const [pod = '', container, which] = name.split('/');
  const signal = AbortSignal.timeout(KUBELET_TIMEOUT_MS);
  const read = async (previous: boolean): Promise<string> => {
    const query = {
      container,
      previous: String(previous),
      tailLines: String(LOG_TAIL_LINES),
      limitBytes: String(LONGEST_LOG_BYTES),
    };
    return client.text(apiPath('v1', namespace, 'pods', pod, 'log'), { query, signal });
  };
  // The container may have restarted since its status was read, and the kubelet then has only the other log.
  const isGone = (log: string): boolean =>
    log.startsWith('unable to retrieve container logs') || log.startsWith('failed to try resolving symlinks');
  try {
    const first = await read(which === 'previous').catch((error: unknown) =>
      isApiError(error, 400) ? undefined : Promise.reject(error),
    );
    const log = first === undefined || isGone(first) ? await read(which !== 'previous') : first;
    if (isGone(log)) return unknown('unsupported', 'the kubelet no longer has it');
    const logged = findLoggedError(log);
    return logged ? known(logged) : ABSENT;
  } catch (error) {
    return isApiError(error, 403)
      ? refusalAsFact(error, 'get pods/log')
      : unknown('unsupported', 'the kubelet did not give it');
  }
}
