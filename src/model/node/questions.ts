import {
  volumeKey,
  type NodeQuestion,
  type PathQuestion,
  type Verb,
  type VolumeQuestion,
} from '../../linux/observation.ts';
import { joinPath } from '../../linux/paths.ts';
import { groupBy, unique } from '../../shared/collections.ts';
import type { Container, Mount } from '../pod/pod.ts';

export type Place = { readonly hostPath: string } | Pick<VolumeQuestion, 'podUid' | 'directory' | 'below'>;

/** What to find out at a path, beside the way there. */
export interface Look {
  readonly list?: boolean;
  readonly submounts?: boolean;
  readonly verb?: Verb;
}

interface Asked extends Look {
  readonly container: Container;
  /** In the container. */
  readonly path: string;
  /** Where it is looked for from the node, if it is. */
  readonly place?: Place;
  readonly fromInside: boolean;
}

/**
 * All that the rules have asked about the pods of one node. A node is asked once, so a question may not depend on
 * an answer: one that is new after `close` is a bug.
 */
export class Questions {
  readonly #asked = new Map<string, Asked>();
  readonly #hostPaths = new Set<string>();
  readonly #containers = new Set<string>();
  #closed = false;

  /** The way to a path in a mount, which exec follows from inside and a debug pod from the node. */
  inMount(mount: Mount, below: string, place: Place | undefined, look: Look): void {
    // The runtime mounts an image, and the kubelet has no directory for it.
    const fromInside = mount.volume.type === 'image';
    this.#add({ ...look, container: mount.container, path: joinPath(mount.path, below), place, fromInside });
    if (mount.volume.host) this.#hostPaths.add(mount.volume.host.path);
  }

  /** The way to a path through the container's own mounts and links. */
  inContainer(container: Container, path: string, look: Look): void {
    this.#add({ ...look, container, path, fromInside: true });
  }

  /** A container's mount table and processes. */
  about(id: string): void {
    this.#containers.add(id);
  }

  /** Whether the answers are still to come. */
  get isOpen(): boolean {
    return !this.#closed;
  }

  close(): void {
    this.#closed = true;
  }

  forDebugPod(): NodeQuestion {
    const asked = [...this.#asked.values()];
    const onHost = asked.flatMap(({ place, ...look }) => (place && 'hostPath' in place ? { ...look, ...place } : []));
    const inVolumes = asked.flatMap(({ place, ...look }) => (place && 'podUid' in place ? { ...look, place } : []));
    const hostLooks = groupBy(onHost, ({ hostPath }) => hostPath);
    const inside = groupBy(
      asked.filter(({ fromInside }) => fromInside),
      ({ container }) => runtimeId(container),
    );
    return {
      hostPaths: unique([...this.#hostPaths, ...hostLooks.keys()]).map((path) => {
        const looks = hostLooks.get(path) ?? [];
        return { path, submounts: looks.some(({ submounts }) => submounts), ...merged(looks) };
      }),
      volumes: [...groupBy(inVolumes, ({ place }) => volumeKey(place)).values()].map((same) => ({
        ...same[0].place,
        ...merged(same),
      })),
      containers: [...this.#containers].map((id) => ({ id, paths: pathQuestions(inside.get(id) ?? []) })),
    };
  }

  forExec(id: string): PathQuestion[] {
    return pathQuestions([...this.#asked.values()].filter(({ container }) => runtimeId(container) === id));
  }

  #add(asked: Asked): void {
    const { container, path, fromInside, list, submounts, verb } = asked;
    const { shape, subject } = container.pod;
    const pod = subject.uid ?? `${shape.namespace}/${shape.owner.kind}/${shape.owner.name}`;
    const key = JSON.stringify([pod, container.name, path, fromInside, list, submounts, verb?.name]);
    if (this.#closed) {
      if (!this.#asked.has(key)) throw new Error(`${path} was asked about only after its node had answered`);
    } else {
      // Two mounts can share a path, and each has its own place.
      this.#asked.set(key, asked).set(`${key}${JSON.stringify(asked.place)}`, asked);
    }
  }
}

export function runtimeId({ state }: Pick<Container, 'state'>): string | undefined {
  return state.id?.replace(/^.*:\/\//, '');
}

function merged(looks: readonly Look[]): { list: boolean; verbs: Verb[] } {
  return { list: looks.some(({ list }) => list), verbs: unique(looks.map(({ verb }) => verb)) };
}

function pathQuestions(asked: readonly Asked[]): PathQuestion[] {
  return [...groupBy(asked, ({ path }) => path)].map(([path, looks]) => ({ path, ...merged(looks) }));
}
