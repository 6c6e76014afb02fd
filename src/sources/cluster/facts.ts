import type { ApiClient } from '../../kube/client.ts';
import { ABSENT, known, valueOf, type Fact } from '../../shared/fact.ts';
import type { FactKind, Facts, FactSource, FactTypes, Need } from '../../facts/store.ts';
import { Intake } from '../../declared/intake.ts';
import { isObjectKind } from '../../facts/objects.ts';
import type { Subject } from '../../declared/subject.ts';
import { groupBy } from '../../shared/collections.ts';
import { forEachLimited } from '../../shared/concurrency.ts';
import { fetchPolicies, fetchServerVersion } from './admission.ts';
import { fetchEvents, fetchFailedVolumes } from './events.ts';
import { fetchGates, fetchLoggedError } from './kubelet.ts';
import { fetchObjects, PARALLEL_READS } from './objects.ts';
import { listPods } from './pods.ts';
import { refusalAsFact } from './resources.ts';

export class ClusterFacts implements FactSource {
  readonly #client: ApiClient;
  readonly #wholeCluster: boolean;

  constructor(client: ApiClient, wholeCluster: boolean) {
    this.#client = client;
    this.#wholeCluster = wholeCluster;
  }

  async fetch(needs: readonly Need[], facts: Facts): Promise<void> {
    await Promise.all(
      [...groupBy(needs, ({ kind }) => kind)].map(([kind, batch]) => this.#fetchKind(kind, batch, facts)),
    );
  }

  #fetchKind(kind: FactKind, needs: readonly Need[], facts: Facts): Promise<void> {
    const client = this.#client;
    if (isObjectKind(kind) || kind === 'configMapExists')
      return fetchObjects(client, kind, needs, { facts, wholeCluster: this.#wholeCluster });
    if (kind === 'events') return fetchEvents(client, needs, facts);
    if (kind === 'failedVolumes') return fetchFailedVolumes(client, needs, facts);
    return forEachLimited(needs, PARALLEL_READS, async (need) => facts.set(need, await this.#fetchOne(need, facts)));
  }

  async #fetchOne({ kind, name, namespace }: Need, facts: Facts): Promise<Fact<FactTypes[FactKind]>> {
    const client = this.#client;
    switch (kind) {
      case 'serverVersion':
        return fetchServerVersion(client);
      case 'policies':
        return fetchPolicies(client);
      case 'gates':
        return fetchGates(client, name, valueOf(facts.peek('Node', name))?.kubeletVersion ?? '');
      case 'loggedError':
        return fetchLoggedError(client, namespace, name);
      case 'namespacePods':
        return this.#podsOf(namespace);
      default:
        throw new Error(`a cluster cannot be asked for ${kind}`);
    }
  }

  async #podsOf(namespace: string): Promise<Fact<Subject[]>> {
    const intake = new Intake(ABSENT, Date.now() / 1000);
    const subjects: Subject[] = [];
    return listPods(this.#client, { namespace }, (pod) => subjects.push(intake.pod(pod, namespace))).then(
      () => known(subjects),
      (error: unknown) => refusalAsFact(error, 'list pods'),
    );
  }
}
