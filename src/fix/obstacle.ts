import type { Diagnosis } from '../rules/rule.ts';
import { mend } from './mend.ts';
import { unrevised } from '../remedies/revision.ts';

/** Why no patch can mend a finding. Undefined if one can. */
export function obstacleToFixing(diagnosis: Diagnosis): string | undefined {
  const outcome = mend(diagnosis, ({ spec }) => unrevised(spec));
  return typeof outcome === 'string' ? outcome : undefined;
}
