import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';
import { secondsOf } from '../../declared/metadata.ts';
import { apiPath } from '../../kube/client.ts';
import { known } from '../../shared/fact.ts';
import { oneByOne, refusalAsFact, type FactKind } from '../kind.ts';
import { eventInfo, eventsAmong, readEvents } from './events.ts';

export interface Eviction {
  readonly pod: string;
  readonly message: string;
  readonly at: number;
}

/** The evictions of a namespace that events still tell of, as they do for about an hour. */
export const recentEvictions: FactKind<readonly Eviction[]> = {
  grants: [],
  async fromCluster(keys, cluster) {
    const { client, whole } = cluster;
    const found: CoreV1Event[] = [];
    const read = (namespace?: string) => readEvents(client, namespace, 'reason=Evicted', (event) => found.push(event));
    const ofAll = whole ? read() : undefined;
    return oneByOne(
      async ({ namespace }) => (await (ofAll ?? read(namespace))) ?? known(evictionsIn(found, namespace)),
    )(keys, cluster);
  },
  fromFiles: ({ namespace }, files) => (files.live ? undefined : known(evictionsIn(eventsAmong(files), namespace))),
};

function evictionsIn(list: readonly CoreV1Event[], namespace: string): Eviction[] {
  return list
    .filter(({ reason, metadata }) => reason === 'Evicted' && metadata.namespace === namespace)
    .map((event) => {
      const { message, lastSeen } = eventInfo(event);
      return { pod: event.involvedObject?.name ?? '', message, at: lastSeen };
    });
}

/** Those that the pods themselves still tell of, which they do until someone deletes them. */
export const evictedPods: FactKind<readonly Eviction[]> = {
  grants: [],
  fromCluster: oneByOne(async ({ namespace }, { client }) => {
    const found: Eviction[] = [];
    const onPage = (pods: V1Pod[]): void => {
      for (const { metadata, status } of pods.filter((pod) => pod.status?.reason === 'Evicted'))
        found.push({
          pod: metadata?.name ?? '',
          message: status?.message ?? '',
          at: secondsOf(status?.startTime) ?? 0,
        });
    };
    const query = { fieldSelector: 'status.phase=Failed' };
    return client.list(apiPath('v1', namespace, 'pods'), onPage, { query }).then(
      () => known(found),
      (error: unknown) => refusalAsFact(error, 'list pods'),
    );
  }),
};
