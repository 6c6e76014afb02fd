import { apiPath, isApiError, type ApiClient } from '../../kube/client.ts';
import { findLoggedError, LOG_TAIL_LINES, type LoggedError } from '../../linux/log.ts';
import { ABSENT, known, unknown, type Fact } from '../../shared/fact.ts';
import { KUBELET_TIMEOUT_MS, oneByOne, refusalAsFact, type FactKind } from '../kind.ts';
import { coreGrant } from '../roles.ts';

const LONGEST_LOG_BYTES = 1 << 20;

/** By `POD/CONTAINER/current` or `POD/CONTAINER/previous`. Absent if the log ends in no such error. */
export const loggedErrors: FactKind<LoggedError> = {
  grants: [coreGrant('read', 'pods/log', ['get'], 'Why a container fails')],
  fromCluster: oneByOne(({ namespace, name }, { client }) => fetchLoggedError(client, namespace, name)),
};

async function fetchLoggedError(client: ApiClient, namespace: string, name: string): Promise<Fact<LoggedError>> {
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
