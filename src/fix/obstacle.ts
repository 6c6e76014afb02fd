import { unrevised } from '../remedies/revision.ts';
import type { Target } from '../remedies/target.ts';
import type { Diagnosis } from '../rules/rule.ts';
import { mend } from './mend.ts';
import { patchBetween } from './patch.ts';

export const NO_CHANGE = 'the spec already is as a patch would make it';

/** Why no patch can mend a finding. Undefined if one can. */
export function obstacleToFixing(diagnosis: Diagnosis): string | undefined {
  let target: Target | undefined;
  const outcome = mend(diagnosis, (own) => unrevised((target = own).spec));
  if (typeof outcome === 'string') return outcome;
  return outcome.copies.length > 0 || (target && patchBetween(target, outcome)) ? undefined : NO_CHANGE;
}
