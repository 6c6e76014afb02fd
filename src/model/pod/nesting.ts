import { TOKEN_PATH } from '../../declared/spec.ts';
import { serviceAccounts } from '../../facts/api/service-account.ts';
import { derive } from '../../facts/store.ts';
import { deepestHolder, pathBelow, throughVarRun } from '../../linux/paths.ts';
import { valueOf } from '../../shared/fact.ts';
import { kindRequiredBy } from '../node/host-path.ts';
import { lookInside } from '../node/observed.ts';
import { mountsOneFile } from './contents.ts';
import type { Container, Mount } from './pod.ts';
import { isApiVolume } from './volume.ts';

/** A mount point that lies inside another mount of the same container. */
export interface Nesting {
  readonly path: string;
  /** Undefined for the service account token of a pod that has not been admitted. */
  readonly inner?: Mount;
  readonly outer: Mount;
  readonly below: string;
  /** Whether they meet only if the image links /var/run to /run. */
  readonly throughLink: boolean;
}

export const nestingsOf = derive((container: Container): Nesting[] => {
  const landings = container.mounts.map((mount) => ({ mount, at: throughVarRun(mount.path) }));
  const points = container.mounts.map((inner): { path: string; inner?: Mount } => ({ path: inner.path, inner }));
  const nestings = (path: string): Omit<Nesting, 'inner'> | undefined => {
    const landing = throughVarRun(path);
    const outer = deepestHolder(
      landings.filter(({ at }) => at.length < landing.length),
      landing,
      ({ at }) => at,
    )?.mount;
    const below = outer && pathBelow(landing, throughVarRun(outer.path));
    return outer && below ? { path, outer, below, throughLink: !path.startsWith(outer.path) } : undefined;
  };
  if (nestings(TOKEN_PATH) && willGetToken(container)) points.push({ path: TOKEN_PATH });
  return points.flatMap(({ path, inner }) => {
    const nesting = nestings(path);
    return nesting ? { ...nesting, inner } : [];
  });
});

function willGetToken({ pod: { shape, spec, facts }, mounts }: Container): boolean {
  if (!shape.planned || shape.dryRun?.state === 'admitted' || mounts.some((m) => m.spec.mountPath === TOKEN_PATH))
    return false;
  const account = (): boolean | undefined =>
    valueOf(facts.get(serviceAccounts, spec.serviceAccountName || 'default', shape.namespace))?.automount;
  return spec.automountServiceAccountToken ?? account() ?? true;
}

/** Whether a mount is certainly something other than a directory. */
export function mountsNoDirectory(mount: Mount): boolean {
  const walk = valueOf(lookInside(mount));
  if (walk?.end === 'found') return walk.stat.kind !== 'directory';
  if (isApiVolume(mount.volume)) return mountsOneFile(mount);
  const required = mount.volume.host && kindRequiredBy(mount.volume.host);
  return required !== undefined && required !== 'directory';
}
