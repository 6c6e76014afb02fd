import type { KubernetesObject } from '@kubernetes/client-node';
import type { Query } from '../kube/client.ts';
import { refusalAsFact, type Cluster, type Key } from './kind.ts';
import { idOf, keyOf, readResource, type Resource } from './resource.ts';

/** A query travels in the request's address, which proxies bound. */
const LONGEST_SELECTOR = 4000;

/**
 * A query for a list that leaves out every object which is not wanted, found from a list of names alone.
 * Undefined where there are too many to name. It may leave out a wanted object too, whose name an unwanted one shares.
 */
export async function selectorOfWanted(
  resource: Resource,
  namespace: string,
  wanted: readonly Key[],
  { client }: Cluster,
): Promise<Query | undefined> {
  const ids = new Set(wanted.map(idOf));
  const namespaces = new Set(wanted.map((key) => key.namespace));
  const terms = new Set<string>();
  const onPage = (page: KubernetesObject[]): void => {
    for (const key of page.map(keyOf).filter((each) => !ids.has(idOf(each))))
      terms.add(namespaces.has(key.namespace) ? `metadata.name!=${key.name}` : `metadata.namespace!=${key.namespace}`);
  };
  try {
    await readResource(resource, namespace, undefined, (path) => client.list(path, onPage, { metadataOnly: true }));
  } catch (error) {
    refusalAsFact(error, '');
    return undefined;
  }
  const fieldSelector = [...terms].join(',');
  return fieldSelector.length > LONGEST_SELECTOR ? undefined : { fieldSelector: fieldSelector || undefined };
}
