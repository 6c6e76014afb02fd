import type { KubernetesObject } from '@kubernetes/client-node';
import type { ApiClient } from '../../kube/client.ts';
import { ABSENT, known, type Fact } from '../../shared/fact.ts';
import type { Facts, FactTypes, Need } from '../../facts/store.ts';
import { reduceObject, type ObjectKind } from '../../facts/objects.ts';
import { unique } from '../../shared/collections.ts';
import { forEachLimited } from '../../shared/concurrency.ts';
import { readResource, refusalAsFact, resourceName } from './resources.ts';

type StoredKind = ObjectKind | 'configMapExists';

/** From this many objects of a kind, listing them is cheaper than asking for each. */
const LIST_FROM = { clusterAudit: 30, otherwise: 100 };
export const PARALLEL_READS = 16;

/** Answers needs of one kind of object. */
export async function fetchObjects(
  client: ApiClient,
  kind: StoredKind,
  needs: readonly Need[],
  { facts, wholeCluster }: { facts: Facts; wholeCluster: boolean },
): Promise<void> {
  const objectKind = kind === 'configMapExists' ? 'ConfigMap' : kind;
  const options = { metadataOnly: kind === 'configMapExists' };
  const factOf = (object: KubernetesObject): Fact<FactTypes[StoredKind]> =>
    known(kind === 'configMapExists' ? true : reduceObject(kind, object));

  const list = async (): Promise<void> => {
    const wanted = new Map(needs.map((need) => [`${need.namespace}/${need.name}`, need]));
    const namespaces = unique(needs.map(({ namespace }) => namespace));
    const keep = (items: KubernetesObject[]): void => {
      for (const item of items) {
        const key = `${item.metadata?.namespace ?? ''}/${item.metadata?.name}`;
        const need = wanted.get(key);
        if (need) facts.set(need, factOf(item));
        wanted.delete(key);
      }
    };
    const namespace = namespaces.length === 1 ? namespaces[0] : undefined;
    await readResource(objectKind, namespace, undefined, (path) => client.list(path, keep, options));
    for (const need of wanted.values()) facts.set(need, ABSENT);
  };
  const get = async (need: Need): Promise<void> => {
    const fact = isPossibleName(need.name)
      ? await readResource(objectKind, need.namespace, need.name, (path) =>
          client.get<KubernetesObject>(path, options),
        ).then(factOf, (error: unknown) => refusalAsFact(error, `get ${resourceName(objectKind)}`))
      : ABSENT;
    facts.set(need, fact);
  };

  // Secrets are never listed: even their metadata can hold values.
  if (kind !== 'Secret' && needs.length >= LIST_FROM[wholeCluster ? 'clusterAudit' : 'otherwise']) {
    // Who may not list may still get.
    await list().catch((error: unknown) => refusalAsFact(error, ''));
  }
  await forEachLimited(
    needs.filter((need) => !facts.peek(kind, need.name, need.namespace)),
    PARALLEL_READS,
    get,
  );
}

function isPossibleName(name: string): boolean {
  return /^[a-z0-9]/i.test(name) && !/[/%]/.test(name);
}
