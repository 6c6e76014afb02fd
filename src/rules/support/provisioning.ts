import { csiDrivers } from '../../facts/api/csi.ts';
import type { StorageClassInfo } from '../../facts/api/storage-class.ts';
import { ageOf, lastClaimEvent, type ClaimUse } from '../../model/storage/claim-use.ts';
import type { Draft } from '../rule.ts';

/** Why a claim waits for a provisioner. */

/** A provisioner that runs says so within moments, and then takes seconds to minutes. */
const [SILENT_SECONDS, SLOW_SECONDS] = [20, 180];

export type Cause = Omit<Draft, 'severity'> & Partial<Pick<Draft, 'severity'>>;

export function bypassedScheduler({ pod }: ClaimUse, { name }: StorageClassInfo): Cause | undefined {
  if (pod.shape.planned || pod.subject.hold?.stage !== 'volumes') return undefined;
  return {
    link: 'pod',
    message: `its class ${name} waits for the scheduler, which the pod's nodeName bypasses`,
    actual: 'scheduler bypassed',
    help: 'replace nodeName by a nodeSelector on kubernetes.io/hostname',
  };
}

export function ofProvisioner(use: ClaimUse, own: StorageClassInfo, provisioner: string): Cause | undefined {
  const { pod, claim } = use;
  const failed = failureToProvision(use, provisioner);
  if (failed) return failed;
  if (own.waitsForPod && !claim.selectedNode) return bypassedScheduler(use, own);

  const atWork = lastClaimEvent(use, /^Provisioning$/);
  const waited = ageOf(
    pod,
    Math.max(claim.createdAt ?? 0, own.waitsForPod ? (pod.subject.createdAt ?? 0) : 0) || undefined,
  );
  const isKnown = (): boolean => pod.facts.get(csiDrivers, provisioner).state !== 'absent';
  if (atWork ? waited < SLOW_SECONDS : waited < SILENT_SECONDS && isKnown()) {
    return { severity: 'info', message: `${provisioner} is being asked for its volume`, actual: 'being provisioned' };
  }
  return {
    link: 'driver',
    message: atWork
      ? `its provisioner ${provisioner} has begun, and not finished`
      : `its provisioner ${provisioner} does not answer`,
    actual: atWork ? 'provisioner hangs' : 'provisioner is silent',
    notes: [
      `class ${own.name} hands its claims to ${provisioner}${atWork ? '' : ', which has recorded nothing on this one, so it is probably not running'}`,
      !isKnown() && 'the cluster has no CSIDriver of that name either',
    ],
    help: `find the controller of ${provisioner}, and start it or read its log; if that is not the driver's name, correct the class`,
  };
}

function failureToProvision(use: ClaimUse, provisioner: string): Cause | undefined {
  const failure = lastClaimEvent(use, /^ProvisioningFailed$/)?.message;
  // The class may have been created since.
  if (!failure || /^storageclass\.\S+ "[^"]*" not found/.test(failure)) return undefined;
  const isQuota = /quota|limit ?exceeded|ResourceExhausted/i.test(failure);
  return {
    link: 'driver',
    message: `its provisioner ${provisioner} fails${isQuota ? ', for lack of room or quota' : ''}`,
    actual: 'provisioning fails',
    notes: [`its last error: ${failure}`],
    help: isQuota
      ? 'raise the quota of the storage, free some of it, or ask for less'
      : 'mend what the error names; the provisioner tries again by itself',
  };
}

/** What the claim itself tells, to a user who may not read classes and volumes. */
export function hearsayOf(use: ClaimUse): Cause | undefined {
  const { pod, claim } = use;
  const { provisioner, storageClass } = claim;
  const failed = failureToProvision(use, provisioner ?? `of class ${storageClass}`);
  if (failed) return failed;
  if (provisioner && ageOf(pod, claim.createdAt) >= SILENT_SECONDS) {
    const help = `have the controller of ${provisioner} started, or its log read`;
    return {
      link: 'driver',
      message: `it still waits for the provisioner ${provisioner}`,
      actual: 'provisioner is silent',
      help,
    };
  }
  const said = lastClaimEvent(use, /^(ProvisioningFailed|FailedBinding|VolumeMismatch)$/);
  if (!said) return undefined;
  const unmatched =
    said.reason === 'ProvisioningFailed'
      ? `class ${storageClass} does not exist, and no free volume of that class fits`
      : 'no free volume fits, and no class provisions one';
  return {
    link: 'volume',
    message: unmatched,
    actual: 'no volume',
    notes: [`its event says: ${said.message}`],
    help: "have someone who may list storageclasses and persistentvolumes run this: the class's name, or a volume's size or mode, is the cause",
  };
}
