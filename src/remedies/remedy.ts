import type { Container, Mount, Pod } from '../model/pod/pod.ts';
import { containerIn, type Outcome, type Revision } from './revision.ts';
import type { Target } from './target.ts';

/** A remedy sees the work of the stages before its own: a copy needs the right subPath, and files that its user can read. */
export const STAGES = ['declarations', 'paths', 'ownership', 'reading', 'volumes', 'copies'] as const;

/** What a finding is about, and the object that would be patched. */
export interface Site {
  readonly pod: Pod;
  readonly container?: Container;
  readonly mount?: Mount;
  readonly volume?: string;
  readonly target: Target;
}

/** A change to a workload that mends a finding. */
export interface Remedy {
  readonly stage: (typeof STAGES)[number];
  apply(revision: Revision, site: Site): Outcome;
}

export function mountRemedy(
  stage: Remedy['stage'],
  apply: (revision: Revision, mount: Mount, target: Target) => Outcome,
): Remedy {
  return {
    stage,
    apply: (revision, { mount, target }) => (mount ? apply(revision, mount, target) : 'the finding is about no mount'),
  };
}

export function containerRemedy(
  stage: Remedy['stage'],
  apply: (revision: Revision, container: Container, target: Target) => Outcome,
): Remedy {
  return {
    stage,
    apply: (revision, { pod, container, target }) =>
      container && containerIn(target.spec, container.name)
        ? apply(revision, container, target)
        : `container "${container?.name}" is not in the spec of ${pod.workload.label}`,
  };
}
