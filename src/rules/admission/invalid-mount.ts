import type { Violation } from '../../declared/validation/pod.ts';
import type { Pod } from '../../model/pod/pod.ts';
import { mayBeOverlay, violationsOf } from '../../model/pod/violations.ts';
import { octalModes } from '../../remedies/octal-modes.ts';
import { unique } from '../../shared/collections.ts';
import { unknown } from '../../shared/fact.ts';
import { listOf } from '../../shared/text.ts';
import { defineRule, need, type Draft } from '../rule.ts';

const LEFT_TO_OPERATOR = unknown('unsupported', 'the template lacks a volume or a field, which its operator may add');

export const invalidMount = defineRule({
  id: 'invalid-mount',
  group: 'Admission and files',
  summary: 'The API server would refuse a volume or a mount.',
  severity: 'error',
  symptoms: [
    '`volumeMounts[0].name: Not found`',
    '`mountPath: Invalid value: must be unique`',
    '`defaultMode: Invalid value: 644: must be a number between 0 and 0777 (octal)`',
  ],
  cause:
    "The spec breaks the API's validation. The server checks little of a StatefulSet's volumes, so such a set is accepted and its pods are not. " +
    "What a custom resource's template merely lacks is unchecked, since its operator may add it.",
  fix: 'Correct the field that the finding names.',
  windows: true,
  *pod(pod) {
    const violations = violationsOf(pod);
    const open = mayBeOverlay(pod.shape) ? violations.filter(({ lacking }) => lacking) : [];
    for (const violation of violations) if (!open.includes(violation)) yield draftOf(violation, pod);
    if (open.length > 0) {
      const places = unique(open.map(({ mountPath, volume }) => mountPath ?? `volume ${volume ?? 'with no name'}`));
      need(LEFT_TO_OPERATOR, listOf(places));
    }
  },
});

function draftOf({ field, container, volume, mountPath, message, help }: Violation, pod: Pod): Draft {
  const user = pod.mounts.find((mount) => mount.volume.name === volume && container === undefined);
  const isMode = field.at(-1) === 'mode' || field.at(-1) === 'defaultMode';
  return {
    severity: 'error',
    variant: field.findLast((step) => typeof step === 'string'),
    message,
    actual: `invalid ${field.findLast((step) => typeof step === 'string') ?? 'field'}`,
    help,
    container: container ?? user?.container.name,
    volume,
    path: mountPath ?? user?.spec.mountPath,
    field,
    remedy: isMode ? octalModes : undefined,
  };
}
