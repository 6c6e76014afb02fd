import { filesOf, isDecimalSlip } from '../model/pod/projection.ts';
import { unique } from '../shared/collections.ts';
import { octal } from '../shared/text.ts';
import { keepReadable } from './access.ts';
import { mapModes, mayRead } from './files.ts';
import type { Remedy, Site } from './remedy.ts';
import { OUTDATED, volumeIn, withCosts, withVolume, type Outcome, type Revision } from './revision.ts';

const WIDEST_MODE = 0o777;
const WORLD_READ = 0o004;

/** Reads the modes of the finding's volume as the octal that they were meant to be. */
export const octalModes: Remedy = { stage: 'declarations', apply: withOctalModes };

function withOctalModes(revision: Revision, { pod, volume: name, target }: Site): Outcome {
  const written = volumeIn(target.spec, name);
  if (!written) return `volume ${name} is not in the spec of ${pod.workload.label}`;
  const modes: number[] = [];
  const mended = mapModes(written, (mode) => {
    modes.push(mode);
    return meantBy(mode);
  });
  const senseless = modes.find((mode) => meantBy(mode) < 0 || meantBy(mode) > WIDEST_MODE);
  if (senseless !== undefined) return `${senseless} is no valid mode in octal either`;
  const slips = unique(modes).filter((mode) => meantBy(mode) !== mode);
  if (slips.length === 0) return OUTDATED;
  // A slip that the server accepts, such as 444, is world-readable as it stands.
  const exposed = filesOf(written, () => undefined).find(
    ({ reference, mode }) => reference?.kind === 'Secret' && mode > WIDEST_MODE && meantBy(mode) & WORLD_READ,
  );
  if (exposed) return `0${exposed.mode} would let every user read the Secret, which is for you to decide`;
  if (volumeIn(revision.spec, name) !== written) return revision;

  const reason = slips.map((mode) => `${mode} is decimal; ${octal(meantBy(mode))} was meant.`).join(' ');
  let result = withVolume(revision, mended, reason);
  for (const mount of pod.mounts.filter(
    ({ volume, container }) => volume.name === name && container.type !== 'ephemeral',
  )) {
    // What could not be read before is a finding of its own, unless the server never accepted the mode.
    const before = slips.some((mode) => mode > WIDEST_MODE) ? 'yes' : mayRead(revision, mount);
    const outcome = before === 'no' ? result : keepReadable(result, mount);
    if (typeof outcome === 'string')
      return `the octal mode would shut container "${mount.container.name}" out, and ${outcome}`;
    result = withCosts(
      outcome,
      before === 'yes' &&
        mayRead(outcome, mount) === 'unknown' &&
        `if the image of container "${mount.container.name}" does not run as root, it needs an fsGroup to read ${mount.spec.mountPath}`,
    );
  }
  return result;
}

function meantBy(mode: number): number {
  const isSlip = isDecimalSlip(mode) || (mode > WIDEST_MODE && /^[0-7]{3}$/.test(String(mode)));
  return isSlip ? parseInt(String(mode), 8) : mode;
}
