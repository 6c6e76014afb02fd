import type { CoreV1Event } from '@kubernetes/client-node';
import { apiPath, type ApiClient } from '../../kube/client.ts';
import { known } from '../../shared/fact.ts';
import type { Facts, Need } from '../../facts/store.ts';
import { eventInfo, type EventInfo } from '../../facts/objects.ts';
import { byKeys, getOrAdd, groupBy } from '../../shared/collections.ts';
import { forEachLimited } from '../../shared/concurrency.ts';
import { PARALLEL_READS } from './objects.ts';
import { refusalAsFact } from './resources.ts';

/** The server reads all of a namespace's events to answer for one object, so from here on we ask once. */
const LIST_FROM = 10;

async function readEvents(
  client: ApiClient,
  namespace: string | undefined,
  fieldSelector: string | undefined,
  keep: (event: CoreV1Event) => void,
) {
  const onPage = (events: CoreV1Event[]): void => events.forEach(keep);
  return client.list(apiPath('v1', namespace, 'events'), onPage, { query: { fieldSelector } }).then(
    () => undefined,
    (error: unknown) => refusalAsFact(error, 'list events'),
  );
}

/** The events of objects, oldest first. */
export async function fetchEvents(client: ApiClient, needs: readonly Need[], facts: Facts): Promise<void> {
  const batches = [...groupBy(needs, ({ namespace }) => namespace).values()].flatMap((batch): [Need, ...Need[]][] =>
    batch.length >= LIST_FROM ? [batch] : batch.map((need) => [need]),
  );
  await forEachLimited(batches, PARALLEL_READS, async (batch) => {
    const [{ namespace, name: uid }] = batch;
    const byUid = new Map(batch.map(({ name }): [string, EventInfo[]] => [name, []]));
    const refusal = await readEvents(
      client,
      namespace,
      batch.length > 1 ? undefined : `involvedObject.uid=${uid}`,
      (event) => byUid.get(event.involvedObject.uid ?? '')?.push(eventInfo(event)),
    );
    for (const need of batch)
      facts.set(need, refusal ?? known(byUid.get(need.name)?.sort(byKeys(({ lastSeen }) => lastSeen)) ?? []));
  });
}

export async function fetchFailedVolumes(client: ApiClient, needs: readonly Need[], facts: Facts): Promise<void> {
  const byNamespace = new Map<string, Set<string>>();
  const refusal = await readEvents(
    client,
    needs.length === 1 ? needs[0]?.namespace : undefined,
    'reason=FailedMount',
    ({ metadata, message }) => {
      const volume = /for volume "([^"]+)"/.exec(message ?? '')?.[1];
      if (volume) getOrAdd(byNamespace, metadata.namespace ?? '', () => new Set()).add(volume);
    },
  );
  for (const need of needs) facts.set(need, refusal ?? known(byNamespace.get(need.namespace) ?? new Set<string>()));
}
