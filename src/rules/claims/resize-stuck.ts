import { quantityValue } from '../../declared/quantity.ts';
import { ageOf, lastClaimEvent } from '../../model/storage/claim-use.ts';
import { maskCredentials } from '../../shared/mask.ts';
import { defineRule } from '../rule.ts';

/** A resize that is going well is over within this. */
const PATIENCE_SECONDS = 180;

export const resizeStuck = defineRule({
  id: 'resize-stuck',
  group: 'Claims',
  summary: 'A claim asks for more than it has, and the resize waits or has failed.',
  severity: 'warning; info while it is under way, or waits for a pod that does not exist',
  symptoms: ['A claim was enlarged, and `df` shows the old size', '`FileSystemResizePending`, or `VolumeResizeFailed`'],
  cause:
    "The driver's controller enlarges the disk, and then a kubelet grows the file system, which some drivers do only as a pod starts. A volume that was made by hand has nothing to enlarge it.",
  fix: "Restart the pod if the file system waits for that. Otherwise read the driver's error.",
  windows: true,
  claim(use) {
    const { pod, claim } = use;
    const { requested, capacity, conditions = [] } = claim;
    if (claim.phase !== 'Bound' || !(quantityValue(String(requested)) > quantityValue(String(capacity))))
      return undefined;
    const common = { link: 'volume', declared: requested, actual: `still ${capacity}` } as const;
    const stays = `claim ${claim.name} has ${capacity} of the ${requested} that it asks for`;
    const last = lastClaimEvent(use, /Resiz|ExternalExpanding/);
    const error =
      conditions.find(({ type }) => type.endsWith('ResizeError'))?.message ??
      (last?.reason.endsWith('Failed') ? last.message : undefined);
    if (error) {
      const help = 'mend what the error names, or lower the request, which cannot go below the present size';
      return {
        ...common,
        severity: 'warning',
        message: `${stays}: the resize has failed`,
        notes: [`the driver says: ${maskCredentials(error)}`],
        help,
      };
    }
    const onNode = conditions.find(({ type }) => type === 'FileSystemResizePending');
    const isFresh = ageOf(pod, (onNode ?? conditions[0])?.since ?? last?.lastSeen) < PATIENCE_SECONDS;
    if (onNode) {
      return {
        ...common,
        severity: isFresh || pod.shape.planned ? 'info' : 'warning',
        message: `${stays}: the disk has grown, and its file system waits for a pod to start`,
        help: pod.shape.planned ? 'start a pod that mounts it' : 'restart the pod',
      };
    }
    const isUnderWay = conditions.length > 0;
    return {
      ...common,
      severity: isUnderWay && isFresh ? 'info' : 'warning',
      message: `${stays}: ${isUnderWay ? 'the driver is still enlarging it' : 'nothing has begun to enlarge it'}`,
      notes: [last && `its event says: ${last.message}`],
      help: "see that the driver's controller runs with a resizer, and read its log; a volume that was made by hand must be enlarged by hand",
    };
  },
});
