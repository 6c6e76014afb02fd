import { getOrAdd } from '../shared/collections.ts';
import { mapContainers, type CutSpec } from './spec.ts';

/** A Deployment, its ReplicaSet and its pods say mostly the same, and so do many workloads. This stores it once. */
export class Pool {
  readonly #parts = new Map<string, unknown>();
  /** A part that is in the pool stands by its number in the keys of larger ones, which keeps those short. */
  readonly #numbers = new Map<unknown, number>();

  /** `outline` is the value, with its pooled parts as their numbers. */
  part<T>(value: T, outline: unknown = value): T {
    if (value === undefined) return value;
    return getOrAdd(this.#parts, JSON.stringify(outline), () => {
      if (typeof value === 'object') this.#numbers.set(value, this.#numbers.size);
      return value;
    }) as T;
  }

  spec(spec: CutSpec): CutSpec {
    const { initContainers, containers } = mapContainers(spec, (container) => ({
      ...container,
      securityContext: this.part(container.securityContext),
      resources: this.part(container.resources),
      volumeMounts: this.#list(container.volumeMounts),
    }));
    return this.holder({
      ...spec,
      initContainers: this.#list(initContainers),
      containers: this.#list(containers) ?? [],
      securityContext: this.part(spec.securityContext),
      volumes: this.#list(spec.volumes),
    });
  }

  /** For an object or an array whose own values may be in the pool. */
  holder<T extends object>(value: T): T {
    const outline: unknown[] = [Array.isArray(value)];
    for (const key in value) {
      const inner = value[key];
      if (inner === undefined) continue;
      outline.push(key, typeof inner === 'string' ? inner : (this.#numbers.get(inner) ?? [inner]));
    }
    return this.part(value, outline);
  }

  #list<T extends object>(items: readonly T[] | undefined): T[] | undefined {
    return items && this.holder(items.map((item) => this.holder(item)));
  }
}
