import type { V1PodSpec } from '@kubernetes/client-node';
import { getOrAdd } from '../shared/collections.ts';
import { mapContainers } from './spec.ts';

/** A Deployment, its ReplicaSet and its pods say mostly the same, and so do many workloads. This stores it once. */
export class Pool {
  readonly #parts = new Map<string, unknown>();

  part<T>(value: T): T {
    return value === undefined ? value : (getOrAdd(this.#parts, JSON.stringify(value), () => value) as T);
  }

  spec(spec: V1PodSpec): V1PodSpec {
    const shared = mapContainers(spec, (container) =>
      this.part({
        ...container,
        securityContext: this.part(container.securityContext),
        volumeMounts: container.volumeMounts?.map((mount) => this.part(mount)),
      }),
    );
    return {
      ...shared,
      securityContext: this.part(spec.securityContext),
      volumes: spec.volumes?.map((volume) => this.part(volume)),
    };
  }
}
