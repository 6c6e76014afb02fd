import type { KubernetesObject } from '@kubernetes/client-node';
import { isBuiltInApi } from '../../declared/intake.ts';
import type { Files } from '../../facts/kind.ts';
import type { FactSource } from '../../facts/store.ts';
import { groupBy } from '../../shared/collections.ts';
import { known, unknown } from '../../shared/fact.ts';
import type { Manifest } from './read/manifest.ts';

const NOT_IN_FILES = unknown('not-in-files', 'not among the files; add them, or look in the cluster with --live');

export function isBuiltIn({ object }: Manifest, kind: string): boolean {
  return object.kind === kind && isBuiltInApi(object.apiVersion);
}

/** Answers from files, and passes the rest on to a cluster if there is one. */
export function fileFacts(manifests: readonly Manifest[], defaultNamespace: string, cluster?: FactSource): FactSource {
  const files = indexFiles(manifests, defaultNamespace, cluster !== undefined);
  return {
    async fetch(kind, keys) {
      const own = keys.map((key) => kind.fromFiles?.(key, files));
      const passedOn = keys.filter((_, index) => kind.clusterFirst || !own[index]);
      const answers = cluster && passedOn.length > 0 ? await cluster.fetch(kind, passedOn) : [];
      const fromCluster = new Map(passedOn.map((key, index) => [key, answers[index]]));
      return keys.map((key, index) => {
        const theirs = fromCluster.get(key);
        return theirs?.state === 'known' ? theirs : (own[index] ?? theirs ?? NOT_IN_FILES);
      });
    },
  };
}

function indexFiles(manifests: readonly Manifest[], defaultNamespace: string, live: boolean): Files {
  const objects = manifests
    .filter(({ object }) => isBuiltInApi(object.apiVersion))
    .map(({ object }): KubernetesObject => {
      const namespace = object.metadata?.namespace || defaultNamespace;
      return { ...object, metadata: { ...object.metadata, namespace } };
    });
  const byKind = groupBy(objects, ({ kind }) => kind);
  const byName = groupBy(objects, ({ kind, metadata }) => `${kind}/${metadata?.name}`);
  return {
    live,
    all: (kind) => byKind.get(kind) ?? [],
    find(kind, { name, namespace }) {
      const named = byName.get(`${kind}/${name}`);
      const object = named?.findLast(({ metadata }) => namespace === '' || metadata?.namespace === namespace);
      return object && known(object);
    },
  };
}
