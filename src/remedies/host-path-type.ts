import { mountRemedy, type Remedy } from './remedy.ts';
import { OUTDATED, volumeIn, withVolume } from './revision.ts';

export function setHostPathType(type: string): Remedy {
  return mountRemedy('declarations', (revision, { volume }, target) => {
    const written = volumeIn(target.spec, volume.name)?.hostPath;
    if (!written || written.path !== volume.host?.written || written.type !== volume.host.type) return OUTDATED;
    const reason = `The type ${written.type} does not match what the node has at ${written.path}.`;
    return withVolume(revision, { name: volume.name, hostPath: { ...written, type } }, reason);
  });
}
