import { violationsOf } from '../model/violations.ts';
import { defineRule, type Draft } from './rule.ts';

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
    "The spec breaks the API's validation. The server checks little of a StatefulSet's volumes, so such a set is accepted and its pods are not.",
  fix: 'Correct the field that the finding names.',
  windows: true,
  pod: (pod) =>
    violationsOf(pod).map(({ field, container, volume, mountPath, message, help }): Draft => {
      const user = pod.mounts.find((mount) => mount.volume.name === volume && container === undefined);
      const isMode = field.at(-1) === 'mode' || field.at(-1) === 'defaultMode';
      return {
        severity: 'error',
        message,
        actual: `invalid ${field.findLast((step) => typeof step === 'string') ?? 'field'}`,
        help,
        container: container ?? user?.container.name,
        volume,
        path: mountPath ?? user?.spec.mountPath,
        field,
        remedy: isMode ? { kind: 'octal-modes' } : undefined,
      };
    }),
});
