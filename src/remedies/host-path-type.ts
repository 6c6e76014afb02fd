import type { Mount } from '../model/pod/pod.ts';
import { OUTDATED, volumeIn, withVolume, type Outcome, type Revision } from './revision.ts';
import type { Target } from './target.ts';

export function setHostPathType(revision: Revision, { volume }: Mount, type: string, target: Target): Outcome {
  const written = volumeIn(target.spec, volume.name)?.hostPath;
  if (!written || written.path !== volume.host?.written || written.type !== volume.host.type) return OUTDATED;
  const reason = `The type ${written.type} does not match what the node has at ${written.path}.`;
  return withVolume(revision, { name: volume.name, hostPath: { ...written, type } }, reason);
}
