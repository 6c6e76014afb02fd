import type { KubernetesObject } from '@kubernetes/client-node';
import type { Query } from '../kube/client.ts';
import { getOrAdd, unique } from '../shared/collections.ts';
import { ABSENT, known, valueOf, type Fact } from '../shared/fact.ts';
import { KeptLists } from './kept-lists.ts';
import { oneByOne, refusalAsFact, type Cluster, type FactKind, type Files, type Key } from './kind.ts';
import { idOf, isPossibleName, keyOf, readResource, type Resource } from './resource.ts';
import type { RoleName } from './roles.ts';
import { selectorOfWanted } from './sparing.ts';

interface Definition<Raw, T> extends Resource, Pick<FactKind<T>, 'guarded' | 'clusterFirst' | 'leadsTo'> {
  /** What it is read for, in the RBAC file. */
  readonly why: string;
  /** By default `read`, or `read-cluster` for what lies in no namespace. */
  readonly role?: RoleName;
  /**
   * `get` reads by name, and lists only to save requests. `list` also serves `all`, and keeps each list for the run.
   * `sparing` is for large objects, and downloads none that was not asked for. `by-name` never lists.
   */
  readonly read: 'get' | 'list' | 'sparing' | 'by-name';
  /** By default what `read` needs. */
  readonly verbs?: readonly string[];
  readonly metadataOnly?: boolean;
  /** Cuts an object down as it arrives. `files` is there when it comes from them. */
  readonly keep: (object: Raw, files?: Files) => T;
  /** What files imply of an object that they do not hold. */
  readonly implied?: (key: Key, files: Files) => Raw | undefined;
}

export interface ObjectKind<Raw, T> extends FactKind<T>, Resource {
  readonly keep: (object: Raw) => T;
  /** Every object of a namespace, or of the cluster. */
  readonly all: FactKind<readonly T[]>;
}

/** By namespace, and in it by name. */
type Listed<T> = Map<string, Map<string, T>>;

/** From this many objects of a kind, listing them is cheaper than asking for each. */
export const LIST_FROM = { wholeCluster: 30, otherwise: 100 };

/** One kind of API object as a fact, by name and as a list, from clusters and from files. */
export function apiObject<Raw extends KubernetesObject, T>(definition: Definition<Raw, T>): ObjectKind<Raw, T> {
  const { kind, apiVersion, resource, namespaced, why, read, keep, metadataOnly } = definition;
  const verbs = definition.verbs ?? (read === 'list' ? ['get', 'list'] : ['get']);
  const role = definition.role ?? (namespaced ? 'read' : 'read-cluster');
  const id = metadataOnly ? `${resource}/names` : resource;
  const keptLists = new KeptLists(list);

  async function list(
    { client }: Cluster,
    namespace: string,
    only?: Set<string>,
    query?: Query,
  ): Promise<Fact<Listed<T>>> {
    const found = new Map<string, Map<string, T>>();
    const onPage = (page: Raw[]): void => {
      for (const object of page) {
        const key = keyOf(object);
        if (!only || only.has(idOf(key))) getOrAdd(found, key.namespace, () => new Map()).set(key.name, keep(object));
      }
    };
    return readResource(definition, namespace, undefined, (path) =>
      client.list(path, onPage, { metadataOnly, query }),
    ).then(
      () => known(found),
      (error: unknown) => refusalAsFact(error, `list ${resource}`),
    );
  }

  /** The answers that a list gives more cheaply than one request each. Who may not list may still get. */
  async function inBulk(keys: readonly Key[], cluster: Cluster): Promise<(key: Key) => Fact<T> | undefined> {
    const [only = '', ...others] = unique(keys.map(({ namespace }) => namespace));
    const namespace = others.length > 0 ? '' : only;
    const isKept = keptLists.has(cluster, namespace);
    const isMany = keys.length >= LIST_FROM[cluster.whole && read !== 'sparing' ? 'wholeCluster' : 'otherwise'];
    if (read === 'by-name' || (!isKept && !isMany)) return () => undefined;

    const wanted = new Set(keys.map(idOf));
    const sparing = read === 'sparing' ? await selectorOfWanted(definition, namespace, keys, cluster) : undefined;
    if (read === 'sparing' && !sparing) return () => undefined;
    const listed = await (read === 'list'
      ? keptLists.get(cluster, namespace)
      : list(cluster, namespace, wanted, sparing));
    return (key) => foundIn(listed, key, !sparing);
  }

  async function get({ name, namespace }: Key, { client }: Cluster): Promise<Fact<T>> {
    if (!isPossibleName(name)) return ABSENT;
    return readResource(definition, namespace, name, (path) => client.get<Raw>(path, { metadataOnly })).then(
      (object) => known(keep(object)),
      (error: unknown) => refusalAsFact(error, `get ${resource}`),
    );
  }

  return {
    ...definition,
    id,
    grants: [{ role, apiVersion, resource, verbs, why }],
    async fromCluster(keys, cluster) {
      const listed = await inBulk(keys, cluster);
      return oneByOne(async (key) => listed(key) ?? get(key, cluster))(keys, cluster);
    },
    atHand:
      read === 'list' ? (key, cluster) => foundIn(keptLists.atHand(cluster, key.namespace), key, true) : undefined,
    fromFiles(key, files) {
      const found = files.find(kind, key);
      if (found && found.state !== 'known') return found;
      const object = (found?.value as Raw | undefined) ?? definition.implied?.(key, files);
      return object && known(keep(object, files));
    },
    all: {
      id: `${id}/all`,
      grants: [],
      clusterFirst: true,
      fromCluster: oneByOne(async ({ namespace }, cluster) =>
        allIn(await keptLists.get(cluster, namespace), namespace),
      ),
      atHand({ namespace }, cluster) {
        const listed = keptLists.atHand(cluster, namespace);
        return listed && allIn(listed, namespace);
      },
      fromFiles({ namespace }, files) {
        const objects = files.all(kind).filter((object) => !namespace || keyOf(object).namespace === namespace);
        // Manifests hold some of a kind. Only what was saved from a cluster is taken to be all of it.
        const isSaved = objects.some(({ metadata }) => metadata?.uid);
        return isSaved ? known(objects.map((object) => keep(object as Raw, files))) : undefined;
      },
    },
  };
}

/** Undefined where the list does not say. */
function foundIn<T>(listed: Fact<Listed<T>> | undefined, key: Key, isComplete: boolean): Fact<T> | undefined {
  const value = valueOf(listed)?.get(key.namespace)?.get(key.name);
  if (value !== undefined) return known(value);
  return listed?.state === 'known' && isComplete ? ABSENT : undefined;
}

function allIn<T>(listed: Fact<Listed<T>>, namespace: string): Fact<readonly T[]> {
  if (listed.state !== 'known') return listed.state === 'absent' ? known([]) : listed;
  const spaces = namespace ? [listed.value.get(namespace)] : [...listed.value.values()];
  return known(spaces.flatMap((objects) => [...(objects?.values() ?? [])]));
}
