import type { CoreV1Event, EventsV1Event, V1PersistentVolume } from '@kubernetes/client-node';
import type { Manifest } from './read/manifest.ts';
import { ABSENT, known, unknown, type Fact } from '../../shared/fact.ts';
import type { FactKind, Facts, FactSource, FactTypes, Need } from '../../facts/store.ts';
import { isBuiltInApi } from '../../declared/intake.ts';
import { eventInfo, isClusterScoped, isObjectKind, reduceObject, type ClaimInfo } from '../../facts/objects.ts';
import { byKeys, groupBy } from '../../shared/collections.ts';

/** Kubernetes puts this ConfigMap in every namespace. */
const ROOT_CA = { metadata: { name: 'kube-root-ca.crt' }, data: { 'ca.crt': '' } };
const NOT_IN_FILES = unknown('not-in-files', 'not among the files; add them, or look in the cluster with --live');

export function isBuiltIn({ object }: Manifest, kind: string): boolean {
  return object.kind === kind && isBuiltInApi(object.apiVersion);
}

/** `events.k8s.io` has other names for the same fields. */
function asCoreEvent({ object }: Manifest): CoreV1Event {
  if (object.apiVersion === 'v1') return object as CoreV1Event;
  const { metadata = {}, regarding = {}, reason, note, ...times } = object as EventsV1Event;
  const { eventTime, series, deprecatedLastTimestamp: lastTimestamp } = times;
  return { metadata, involvedObject: regarding, reason, message: note, eventTime, series, lastTimestamp };
}

/** Answers from files, and passes the rest on to a cluster if there is one. */
export class FileFacts implements FactSource {
  readonly #objects = new Map<string, object>();
  readonly #events: Map<string | undefined, CoreV1Event[]>;
  /** By claim, the PersistentVolume that is reserved for it. */
  readonly #reserved = new Map<string, string | undefined>();
  readonly #cluster: FactSource | undefined;

  constructor(manifests: readonly Manifest[], defaultNamespace: string, cluster?: FactSource) {
    this.#cluster = cluster;
    for (const manifest of manifests) {
      const { kind = '', metadata } = manifest.object;
      if (!isBuiltIn(manifest, kind)) continue;
      const namespace = isClusterScoped(kind) ? '' : metadata?.namespace || defaultNamespace;
      this.#objects.set(`${kind}/${namespace}/${metadata?.name}`, manifest.object);
      if (kind === 'Namespace') this.#objects.set(`ConfigMap/${metadata?.name}/${ROOT_CA.metadata.name}`, ROOT_CA);
      const claim = kind === 'PersistentVolume' ? (manifest.object as V1PersistentVolume).spec?.claimRef : undefined;
      if (claim) this.#reserved.set(`${claim.namespace ?? defaultNamespace}/${claim.name}`, metadata?.name);
    }
    const events = manifests.filter((manifest) => isBuiltIn(manifest, 'Event')).map(asCoreEvent);
    this.#events = groupBy(events, (event) => event.involvedObject?.uid);
  }

  async fetch(needs: readonly Need[], facts: Facts): Promise<void> {
    const answers = new Map(needs.map((need) => [need, this.#answer(need)]));
    // Only the cluster knows what a claim that exists already is bound to.
    const forCluster = needs.filter((need) => !answers.get(need) || need.kind === 'PersistentVolumeClaim');
    await this.#cluster?.fetch(forCluster, facts);
    for (const [need, answer] of answers) {
      const fromCluster = facts.peek(need.kind, need.name, need.namespace);
      if (answer && fromCluster?.state !== 'known') facts.set(need, answer);
      else if (!fromCluster) facts.set(need, need.kind === 'serverVersion' ? ABSENT : NOT_IN_FILES);
    }
  }

  #answer({ kind, name, namespace }: Need): Fact<FactTypes[FactKind]> | undefined {
    if (kind === 'events') {
      const events = this.#events.get(name)?.map(eventInfo);
      return events && known(events.sort(byKeys(({ lastSeen }) => lastSeen)));
    }
    const object = this.#objects.get(`${kind === 'configMapExists' ? 'ConfigMap' : kind}/${namespace}/${name}`);
    if (!object || !isObjectKind(kind)) return object && known(true as const);
    if (kind !== 'PersistentVolumeClaim') return known(reduceObject(kind, object));
    const claim: ClaimInfo = reduceObject(kind, object);
    return known({ ...claim, volumeName: claim.volumeName ?? this.#reserved.get(`${namespace}/${name}`) });
  }
}
