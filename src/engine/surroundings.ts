import type { Mount, Pod } from '../model/pod/pod.ts';
import { levelOf } from '../model/node/selinux.ts';
import { containersOf } from '../declared/spec.ts';
import type { Shape } from '../declared/subject.ts';
import type { Surroundings } from '../rules/rule.ts';
import { groupBy, memoize, uniqueBy } from '../shared/collections.ts';

export const setsSelinuxLevel = memoize(({ spec }: Shape): boolean =>
  [spec, ...containersOf(spec).map(({ container }) => container)].some(
    (holder) => holder.securityContext?.seLinuxOptions?.level,
  ),
);

/** `pods` are those that a rule could compare with: the observed ones, and those that set an SELinux level. */
export function surroundingsOf(pods: readonly Pod[]): Surroundings {
  const mounts = pods.flatMap((pod) => pod.mounts);
  const placeOf = ({ pod, container, path }: Mount): string =>
    `${pod.shape.namespace}/${pod.workload.label}/${container.name}/${path}`;
  const claimOf = ({ pod, volume }: Mount): string => `${pod.shape.namespace}/${volume.claim?.name}`;
  const replicas = groupBy(
    mounts.filter(({ pod, volume }) => volume.host && pod.observation.state === 'known'),
    placeOf,
  );
  const sharers = groupBy(
    mounts.filter(({ container, volume }) => volume.claim?.name && levelOf(container)),
    claimOf,
  );
  return {
    replicasOf: (mount) =>
      mount.volume.host
        ? uniqueBy(replicas.get(placeOf(mount)) ?? [], ({ pod }) => pod.subject.node).filter(
            ({ pod }) => pod.subject.node !== mount.pod.subject.node,
          )
        : [],
    sharersOf: (mount) => (sharers.get(claimOf(mount)) ?? []).filter(({ pod }) => pod.subject !== mount.pod.subject),
  };
}
