import { isBuiltInApi } from '../../declared/intake.ts';
import { idOf } from '../../facts/resource.ts';
import type { FactSource } from '../../facts/store.ts';
import { uniqueBy } from '../../shared/collections.ts';
import { unknown } from '../../shared/fact.ts';
import { Catalogue } from './catalogue.ts';
import type { Manifest } from './read/manifest.ts';
import type { Reading } from './read/read.ts';

const NOT_IN_FILES = unknown('not-in-files', 'not among the files; add them, or look in the cluster with --live');

export function isBuiltIn({ object }: Manifest, kind: string): boolean {
  return object.kind === kind && isBuiltInApi(object.apiVersion);
}

/** Answers from files, and passes the rest on to a cluster if there is one. */
export function fileFacts(reading: Reading, defaultNamespace: string, cluster?: FactSource): FactSource {
  const files = new Catalogue(reading, defaultNamespace, cluster !== undefined);
  return {
    atHand(kind, key) {
      if (cluster && kind.clusterFirst) return undefined;
      return kind.fromFiles?.(key, files) ?? (cluster ? undefined : NOT_IN_FILES);
    },
    async fetch(kind, keys) {
      const own = keys.map((key) => kind.fromFiles?.(key, files));
      const passedOn = uniqueBy(
        keys.filter((_, index) => kind.clusterFirst || !own[index]),
        idOf,
      );
      const answers = cluster && passedOn.length > 0 ? await cluster.fetch(kind, passedOn) : [];
      const fromCluster = new Map(passedOn.map((key, index) => [idOf(key), answers[index]]));
      return keys.map((key, index) => {
        const theirs = fromCluster.get(idOf(key));
        return theirs?.state === 'known' ? theirs : (own[index] ?? theirs ?? NOT_IN_FILES);
      });
    },
  };
}
