import { isApiError } from '../kube/client.ts';
import { unknown, type Fact } from '../shared/fact.ts';
import { refusalAsFact, type Cluster } from './kind.ts';

export const KUBELET_TOO_SLOW = unknown('unsupported', 'the kubelet did not answer in time; raise --kubelet-timeout');

/** Runs a read that the API server passes on to a kubelet, within its time limit. Any failure is an unknown. */
export async function askKubelet<T>(
  cluster: Cluster,
  permission: string,
  read: (signal: AbortSignal) => Promise<Fact<T>>,
  whyElse = 'the kubelet did not answer',
): Promise<Fact<T>> {
  // AbortSignal.timeout would leave a timer and a finalizer behind, which a start-up snapshot cannot hold.
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), cluster.kubeletTimeoutMs);
  try {
    return await read(limit.signal);
  } catch (error) {
    if (limit.signal.aborted) return KUBELET_TOO_SLOW;
    return isApiError(error, 403) ? refusalAsFact(error, permission) : unknown('unsupported', whyElse);
  } finally {
    clearTimeout(timer);
  }
}
