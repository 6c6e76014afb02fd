import type { ClaimInfo } from '../../declared/claim.ts';
import { quantityValue } from '../../declared/quantity.ts';
import { matchesSelector, selectorToString } from '../../declared/selector.ts';
import { isReleased, type PersistentVolumeInfo } from '../../facts/api/persistent-volume.ts';
import { byKeys } from '../../shared/collections.ts';
import { listOf } from '../../shared/text.ts';
import { patchVolumeCommand } from './volume-patch.ts';

/** A PersistentVolume, and what keeps it from being bound to a claim. */
export interface Candidate {
  readonly volume: PersistentVolumeInfo;
  readonly obstacles: readonly Mismatch[];
}

export interface Mismatch {
  readonly aspect: 'size' | 'access mode' | 'volume mode' | 'class' | 'selector' | 'claimRef';
  readonly text: string;
  readonly cure: string;
}

export const RECREATE = 'delete the claim, which loses nothing while it is Pending, and create it again';

/** From the volume controller's FindMatchingVolume and checkVolumeSatisfyClaim. */
export function mismatchesOf(volume: PersistentVolumeInfo, claim: ClaimInfo): Mismatch[] {
  const { capacity, accessModes = [], volumeMode = 'Filesystem', storageClassName = '' } = volume.spec;
  const lacking = claim.accessModes.filter((mode) => !accessModes.includes(mode));
  const size = String(capacity?.storage ?? 0);
  const className = (name = ''): string => (name ? `class ${name}` : 'no class');
  const found: (Mismatch | false | undefined)[] = [
    reservationOf(volume, claim),
    storageClassName !== (claim.storageClass ?? '') && {
      aspect: 'class',
      text: `it has ${className(storageClassName)}, and the claim ${className(claim.storageClass)}`,
      cure: `${RECREATE} with storageClassName: "${storageClassName}"`,
    },
    quantityValue(size) < quantityValue(String(claim.requested ?? 0)) && {
      aspect: 'size',
      text: `it has ${size}, which is less than the ${claim.requested} that the claim asks for`,
      cure: `raise the volume's capacity if its storage has the room; or ${RECREATE} for ${size}`,
    },
    lacking.length > 0 && {
      aspect: 'access mode',
      text: `it is ${listOf(accessModes)}, and the claim asks for ${listOf(lacking)}`,
      cure: `add ${listOf(lacking)} to the volume only if its storage can be shared so; otherwise ${RECREATE} as ${accessModes[0]}`,
    },
    volumeMode !== claim.volumeMode && {
      aspect: 'volume mode',
      text: `its volumeMode is ${volumeMode}, and the claim's ${claim.volumeMode}`,
      cure: `${RECREATE} with volumeMode: ${volumeMode}`,
    },
    claim.selector &&
      !claim.volumeName &&
      !matchesSelector(claim.selector, volume.labels) && {
        aspect: 'selector',
        text: `its labels do not match the claim's selector ${selectorToString(claim.selector)}`,
        cure: 'label the volume to match',
      },
  ];
  return found.flatMap((mismatch) => mismatch || []);
}

function reservationOf(volume: PersistentVolumeInfo, claim: ClaimInfo): Mismatch | undefined {
  const { name, phase, spec } = volume;
  const { claimRef } = spec;
  const isSameName = isNamedFor(volume, claim);
  if (!claimRef || (isSameName && (claimRef.uid ?? claim.uid) === claim.uid)) return undefined;
  const owner = `${claimRef.namespace}/${claimRef.name}`;
  if (!isSameName && !isReleased(volume)) {
    const text = `it is ${phase === 'Bound' ? 'bound to' : 'reserved for'} claim ${owner}`;
    return { aspect: 'claimRef', text, cure: 'create a further volume; one serves only one claim' };
  }
  const reserve = patchVolumeCommand(name, {
    claimRef: { namespace: claim.namespace, name: claim.name, uid: null, resourceVersion: null },
  });
  const deletes =
    spec.persistentVolumeReclaimPolicy === 'Delete'
      ? ', and its reclaim policy will delete it unless you set Retain'
      : '';
  return {
    aspect: 'claimRef',
    text: `it is ${phase ?? 'Released'}, and its claimRef still has the uid of ${isSameName ? 'an earlier claim of this name' : `the deleted claim ${owner}`}`,
    cure: `it still holds that claim's data, which the new one could overwrite${deletes}. To hand it over: ${reserve}`,
  };
}

export function isNamedFor({ spec }: Pick<PersistentVolumeInfo, 'spec'>, claim: ClaimInfo): boolean {
  return spec.claimRef?.name === claim.name && spec.claimRef.namespace === claim.namespace;
}

/** The volume that comes closest. One of another class counts only if that is all that is wrong, and it is free. */
export function nearestVolume(volumes: readonly PersistentVolumeInfo[], claim: ClaimInfo): Candidate | undefined {
  const isTaken = ({ phase }: PersistentVolumeInfo): boolean => phase === 'Bound';
  const isRelevant = ({ volume, obstacles }: Candidate): boolean =>
    isNamedFor(volume, claim) || !obstacles.some(({ aspect }) => aspect === 'class') || obstacles.length === 1;
  const ofOtherClass = ({ obstacles }: Candidate): number => Number(obstacles.some(({ aspect }) => aspect === 'class'));
  return volumes
    .filter(({ deleting }) => !deleting)
    .map((volume) => ({ volume, obstacles: mismatchesOf(volume, claim) }))
    .filter(isRelevant)
    .sort(
      byKeys<Candidate>(
        ({ obstacles }) => Number(obstacles.length > 0),
        ({ volume }) => Number(!isNamedFor(volume, claim)),
        ({ volume }) => Number(isTaken(volume)),
        ofOtherClass,
        ({ obstacles }) => obstacles.length,
        ({ volume }) => volume.name,
      ),
    )[0];
}
