import { FROM_OBJECT } from '../../declared/field.ts';
import { mayBeOverlay } from '../../model/pod/violations.ts';
import { defineRule } from '../rule.ts';

export const misspeltField = defineRule({
  id: 'misspelt-field',
  group: 'Admission and files',
  summary: 'A field of a workload is misspelt or at the wrong level, or a pod has no containers.',
  severity: 'error',
  symptoms: [
    '`strict decoding error: unknown field "spec.template.spec.containers[0].volumeMounts[0].subpath"`',
    '`spec.containers: Required value`',
    'A `subPath`, a `readOnly` or an `fsGroup` has no effect',
  ],
  cause:
    '`kubectl apply` refuses an unknown field. Helm and some other tools only warn, and the server drops it. ' +
    'A field counts as a slip if it is a known one in another case or nearly so, or one that belongs further in or out. Any other may only be newer than this plugin, and is passed over.',
  fix: 'Correct the name or the indentation, as the finding says.',
  windows: true,
  *pod({ subject: { origin }, shape }) {
    if (!origin || !shape.planned) return;
    for (const { path, name, advice } of origin.slips) {
      const key = String(path.at(-1));
      yield {
        severity: 'error',
        variant: name.replace(/\[\d+\]/g, ''),
        message: `${name} is an unknown field, which kubectl refuses`,
        declared: key,
        actual: 'unknown field',
        help: advice,
        field: [FROM_OBJECT, ...path],
      };
    }
    const isExplained = origin.slips.some(({ path, advice }) => /containers/i.test(`${path.at(-1)} ${advice}`));
    if (
      shape.written?.containers.length === 0 &&
      !isExplained &&
      !mayBeOverlay(shape) &&
      origin.unsettled.length === 0
    ) {
      yield {
        severity: 'error',
        variant: 'no-containers',
        message: 'the pod has no containers, which the API server refuses',
        actual: 'no containers',
        help: 'add containers to its spec; if the file is a patch, check the result of applying it',
      };
    }
  },
});
