import { groupBy } from '../../shared/collections.ts';
import { blamedPathOf } from '../failure/logged-fault.ts';
import { nestingsOf } from '../pod/nesting.ts';
import { volumeKey, type HostPathQuestion, type NodeQuestion, type VolumeQuestion } from '../../linux/observation.ts';
import { placeOf, runtimeId } from './observed.ts';
import { isKernelPath, isSystemPath, joinPath } from '../../linux/paths.ts';
import { mountHolding, hasStarted, type Container, type Mount, type Pod } from '../pod/pod.ts';
import { isApiVolume } from '../pod/volume.ts';

interface Spot {
  readonly mount: Mount;
  readonly below: string;
  readonly list: boolean;
}

/** The paths of a container that something points at. `traced` is the path that the user asked about. */
function pathsOfInterest(container: Container, traced: string | undefined): string[] {
  const dataDirectory = container.pod.shape.programs?.[container.name]?.etcd?.dataDirectory;
  return [traced, blamedPathOf(container), dataDirectory].filter((path) => path !== undefined);
}

function rootSpot(mount: Mount): Spot {
  const { host } = mount.volume;
  return { mount, below: '', list: host ? host.path !== '/' && !isKernelPath(host.path) : isApiVolume(mount.volume) };
}

function spotsOf(container: Container, traced: string | undefined): Spot[] {
  const mountPoints = hasStarted(container)
    ? []
    : nestingsOf(container).map(({ outer, below }) => ({ mount: outer, below }));
  const pointedAt = pathsOfInterest(container, traced).flatMap((path) => mountHolding(container, path) ?? []);
  return [
    ...container.mounts.map(rootSpot),
    ...[...mountPoints, ...pointedAt].map((spot) => ({ ...spot, list: false })),
  ];
}

/** All that a debug pod must find out about these pods of one node. */
export function nodeQuestion(pods: readonly Pod[], traced: string | undefined): NodeQuestion {
  const containers = pods.flatMap((pod) => pod.containers);
  const hostPaths: HostPathQuestion[] = pods
    .flatMap((pod) => pod.volumes)
    .flatMap(({ host }) => (host ? { path: host.path, list: false, submounts: false } : []));
  const volumes: VolumeQuestion[] = [];
  for (const { mount, below, list } of containers.flatMap((container) => spotsOf(container, traced))) {
    const place = placeOf(mount, below);
    if (!place) continue;
    if (!('hostPath' in place)) volumes.push({ ...place, list });
    else {
      const readOnly = mount.declared === 'ro' || mount.volume.claim?.readOnly === true;
      hostPaths.push({
        path: place.hostPath,
        list,
        submounts: below === '' && readOnly && !isSystemPath(place.hostPath),
      });
    }
  }
  return {
    hostPaths: [...groupBy(hostPaths, ({ path }) => path)].map(([path, same]) => ({
      path,
      list: same.some(({ list }) => list),
      submounts: same.some(({ submounts }) => submounts),
    })),
    volumes: [...groupBy(volumes, volumeKey).values()].map((same) => ({
      ...same[0],
      list: same.some(({ list }) => list),
    })),
    containers: containers.flatMap((container) => {
      const id = runtimeId(container);
      const paths = [traced, blamedPathOf(container)].flatMap((path) => (path ? { path, list: false } : []));
      return id ? { id, paths } : [];
    }),
  };
}

/** All that must be found out from inside one container. */
export function insideQuestion(container: Container, traced: string | undefined): { path: string; list: boolean }[] {
  const roots = container.mounts.map(rootSpot).map(({ mount, list }) => ({ path: joinPath(mount.path), list }));
  const others = pathsOfInterest(container, traced).map((path) => ({ path, list: false }));
  return [...groupBy([...roots, ...others], ({ path }) => path).values()].map(([first]) => first);
}
