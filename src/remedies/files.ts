import type { V1Volume } from '@kubernetes/client-node';
import { identitiesOf } from '../model/access/identity.ts';
import { cleanPath } from '../linux/paths.ts';
import { allOf, permits, type Verdict } from '../model/access/permission.ts';
import type { Mount, Pod } from '../model/pod/pod.ts';
import { contentOf, filesOf, filesUnder, referencesOf, type ProjectedFile } from '../model/pod/projection.ts';
import { mountIn, volumeIn, type Revision } from './revision.ts';

/** The files of ConfigMap-like volumes, as a revision has them. */

export function filesIn(volume: V1Volume | undefined, pod: Pod): ProjectedFile[] {
  return volume ? filesOf(volume, (reference) => contentOf(reference, pod, volume)) : [];
}

/** Clean, and empty for the whole volume. */
export function plainSubPath(subPath = ''): string {
  return cleanPath(subPath)
    .slice(1)
    .replace(/^\.\.data(\/|$)/, '');
}

export function filesShown({ spec }: Revision, mount: Mount): ProjectedFile[] {
  const { subPath } = mountIn(spec, mount.container.name, mount.spec.mountPath) ?? mount.spec;
  return filesUnder(filesIn(volumeIn(spec, mount.volume.name), mount.pod), plainSubPath(subPath));
}

/** Whether the container's first process may read them. The kubelet sees to tokens itself. */
export function mayRead(revision: Revision, mount: Mount): Verdict {
  const fsGroup = revision.spec.securityContext?.fsGroup ?? mount.pod.spec.securityContext?.fsGroup;
  if (fsGroup !== undefined) return 'yes';
  const [identity] = identitiesOf(mount.container);
  const files = filesShown(revision, mount).filter(({ credential }) => !credential);
  return allOf(files.map(({ mode }) => permits(identity, { kind: 'file', mode, uid: 0, gid: 0 }, 'read')));
}

export function holdsSecret(volume: V1Volume): boolean {
  return referencesOf(volume).some(({ kind }) => kind === 'Secret');
}

/** The volume with each mode that is written in it changed. */
export function mapModes(volume: V1Volume, change: (mode: number) => number): V1Volume {
  return JSON.parse(JSON.stringify(volume), (key, value: unknown) =>
    isModeKey(key) && typeof value === 'number' ? change(value) : value,
  ) as V1Volume;
}

function isModeKey(key: string): boolean {
  return key === 'mode' || key === 'defaultMode';
}
