import type { Cluster } from '../../facts/kind.ts';
import type { FactSource } from '../../facts/store.ts';

export function clusterFacts(cluster: Cluster): FactSource {
  return {
    fetch: (kind, keys) => kind.fromCluster(keys, cluster),
    atHand: (kind, key) => kind.atHand?.(key, cluster),
  };
}
