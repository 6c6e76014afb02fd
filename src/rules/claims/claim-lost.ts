import { persistentVolumes } from '../../facts/api/persistent-volume.ts';
import { defineRule } from '../rule.ts';

export const claimLost = defineRule({
  id: 'claim-lost',
  group: 'Claims',
  summary: "A claim's PersistentVolume has been deleted, or bound to another claim.",
  severity: 'error',
  symptoms: ['A claim is Lost', '`bound to non-existent persistentvolume`'],
  cause:
    'Someone removed the volume along with its finalizer, or changed its claimRef, or a restore brought back the claim alone.',
  fix: 'Create the PersistentVolume again, under its old name and for the same storage. The claim then binds by itself.',
  windows: true,
  claim({ pod, claim, persistent }) {
    if (claim.phase !== 'Lost') return undefined;
    const owner = persistent?.spec.claimRef;
    const isGone = pod.facts.get(persistentVolumes, claim.volumeName ?? '').state === 'absent';
    return {
      link: 'volume',
      severity: 'error',
      message: `claim ${claim.name} has lost its volume ${claim.volumeName}`,
      actual: 'Lost',
      notes: [
        isGone && 'the PersistentVolume no longer exists',
        owner && `it is now bound to claim ${owner.namespace}/${owner.name}`,
      ],
      help: owner
        ? "find out whose data it holds before you change anything; then correct the volume's claimRef"
        : 'a new claim would start empty, while the storage itself may still have the data: create the PersistentVolume again, with that name, for that storage and without a claimRef',
      noPatch: 'any patch replaces the pod, and a new one could not start',
      forbidsPatches: true,
    };
  },
});
