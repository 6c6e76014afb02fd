import type { ClaimInfo } from '../../declared/claim.ts';
import { persistentVolumes, type PersistentVolumeInfo } from '../../facts/api/persistent-volume.ts';
import { isNamedFor } from '../../model/storage/matching.ts';
import { patchVolumeCommand } from '../../model/storage/volume-patch.ts';
import type { Fact } from '../../shared/fact.ts';
import { defineRule, need } from '../rule.ts';

export const claimLost = defineRule({
  id: 'claim-lost',
  group: 'Claims',
  summary: "A claim's PersistentVolume has been deleted, or no longer names the claim.",
  severity: 'error',
  symptoms: [
    'A claim is Lost',
    '`bound to non-existent persistentvolume`',
    '`Two claims are bound to the same volume`',
  ],
  cause:
    'Someone removed the volume along with its finalizer, or changed its claimRef. Or a restore brought back the claim alone, or gave it a new uid while the volume kept the old one.',
  fix:
    "Create the PersistentVolume again, under its old name and for the same storage, with the claim's namespace, name and uid in its claimRef. If it exists, correct its claimRef. The claim then binds by itself. " +
    'Set the reclaim policy to Retain, under which a mistake deletes nothing. Without the uid the claim stays Lost. Without a claimRef, any Pending claim that fits can take the volume and its data.',
  windows: true,
  *claim({ pod, claim }) {
    if (claim.phase !== 'Lost') return;
    const volume = pod.facts.get(persistentVolumes, claim.volumeName ?? '');
    yield {
      link: 'volume',
      severity: 'error',
      message: `claim ${claim.name} has lost its volume ${claim.volumeName}`,
      actual: 'Lost',
      ...adviceFor(claim, volume),
      noPatch: 'any patch replaces the pod, and a new one could not start',
      forbidsPatches: true,
    };
    need(volume, `why claim ${claim.name} is Lost`);
  },
});

interface Advice {
  readonly notes: readonly string[];
  readonly help: string;
}

function adviceFor(claim: ClaimInfo, volume: Fact<PersistentVolumeInfo>): Advice {
  if (volume.state === 'known') return ofExistingVolume(claim, volume.value);
  const keep = 'a new claim would start empty, while the storage itself may still have the data';
  // The spaces let a terminal break the line between the fields.
  const reference = JSON.stringify(referenceTo(claim)).replaceAll(',', ', ');
  const create = `create the PersistentVolume again, with that name, for that storage, with the reclaim policy Retain and with claimRef: ${reference}`;
  const open = 'a volume without a claimRef can go to any Pending claim, with its data';
  return volume.state === 'absent'
    ? { notes: ['the PersistentVolume no longer exists', open], help: `${keep}: ${create}` }
    : { notes: [open], help: `${keep}. Look for the volume; if it is gone, ${create}` };
}

function ofExistingVolume(claim: ClaimInfo, volume: PersistentVolumeInfo): Advice {
  const { claimRef } = volume.spec;
  // With Delete, a wrong claimRef costs the storage itself.
  const command = patchVolumeCommand(volume.name, {
    persistentVolumeReclaimPolicy: 'Retain',
    claimRef: referenceTo(claim),
  });
  if (!claimRef) {
    return {
      notes: ['the volume exists and has no claimRef, so any Pending claim that fits can take it, with its data'],
      help: `reserve it for this claim: ${command}`,
    };
  }
  if (!isNamedFor(volume, claim)) {
    return {
      notes: [`the volume's claimRef now names claim ${claimRef.namespace}/${claimRef.name}`],
      help: "find out whose data it holds before you change anything; then correct the volume's claimRef",
    };
  }
  if (claimRef.uid === undefined) {
    return {
      notes: ["the volume's claimRef lacks the claim's uid, without which a Lost claim does not bind again"],
      help: `add the uid: ${command}`,
    };
  }
  if (claimRef.uid !== claim.uid) {
    return {
      notes: ["the volume's claimRef has the uid of an earlier claim of this name, as after a restore"],
      help: `the volume holds that claim's data, which this one could overwrite. To hand it over: ${command}`,
    };
  }
  return { notes: ['the volume is back, and names this claim'], help: 'wait for the controller to bind them again' };
}

function referenceTo({ namespace, name, uid }: ClaimInfo): object {
  return { namespace, name, uid: uid ?? 'UID-OF-THE-CLAIM' };
}
