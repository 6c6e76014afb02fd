import { DEFAULT_MODE } from '../model/pod/projection.ts';
import { mapModes, mayRead } from './files.ts';
import { mountRemedy, type Remedy } from './remedy.ts';
import { OUTDATED, volumeIn, withVolume } from './revision.ts';

const FILE_SOURCES = ['configMap', 'secret', 'downwardAPI', 'projected'] as const;

/** Changes the mode of every file of a ConfigMap-like volume. */
export function changeModes(change: (mode: number) => number, reason: string): Remedy {
  return mountRemedy('declarations', (revision, { pod, volume }, target) => {
    const written = volumeIn(revision.spec, volume.name);
    const type = FILE_SOURCES.find((each) => written?.[each]);
    if (!written || !type) return OUTDATED;
    const spelledOut = { ...written, [type]: { defaultMode: DEFAULT_MODE, ...written[type] } };
    const changed = mapModes(spelledOut, change);
    const isMended = JSON.stringify(changed) === JSON.stringify(spelledOut);
    if (isMended) return written === volumeIn(target.spec, volume.name) ? OUTDATED : revision;

    const revised = withVolume(revision, changed, reason);
    // The container that complained reads the files as their owner. Another may not.
    const readers = pod.mounts.filter((mount) => mount.volume === volume);
    const shutOut = readers.find((mount) => {
      const [before, after] = [mayRead(revision, mount), mayRead(revised, mount)];
      return before === 'yes' && (after === 'no' || (after === 'unknown' && !mount.container.state.trouble));
    });
    return shutOut
      ? `container "${shutOut.container.name}" might then be unable to read volume ${volume.name}`
      : revised;
  });
}
