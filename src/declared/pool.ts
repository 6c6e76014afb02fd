import { getOrAdd } from '../shared/collections.ts';
import { mapContainers, type CutSpec } from './spec.ts';

/** A Deployment, its ReplicaSet and its pods say mostly the same, and so do many workloads. This stores it once. */
export class Pool {
  readonly #parts = new Map<string, unknown>();
  /** A part that is in the pool stands by its number in the keys of larger ones, which keeps those short. */
  readonly #numbers = new Map<unknown, number>();

  part<T>(value: T): T {
    if (value === undefined) return value;
    const key = JSON.stringify(value, (_, inner: unknown) =>
      this.#numbers.has(inner) ? { '#': this.#numbers.get(inner) } : inner,
    );
    return getOrAdd(this.#parts, key, () => {
      if (typeof value === 'object') this.#numbers.set(value, this.#numbers.size);
      return value;
    }) as T;
  }

  spec(spec: CutSpec): CutSpec {
    const list = <T>(items: T[] | undefined): T[] | undefined => this.part(items?.map((item) => this.part(item)));
    const { initContainers, containers } = mapContainers(spec, (container) => ({
      ...container,
      securityContext: this.part(container.securityContext),
      resources: this.part(container.resources),
      volumeMounts: list(container.volumeMounts),
    }));
    return this.part({
      ...spec,
      initContainers: list(initContainers),
      containers: list(containers) ?? [],
      securityContext: this.part(spec.securityContext),
      volumes: list(spec.volumes),
    });
  }
}
