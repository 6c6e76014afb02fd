import type { Version } from '../../shared/version.ts';
import type { CutSpec } from '../spec.ts';
import { checkContainer } from './mounts.ts';
import { Scope, type Violation } from './scope.ts';
import { checkVolumes } from './volumes.ts';

export type { Violation };

/**
 * What an API server of this version would refuse in a pod's volumes, mounts and devices. A volume source that is
 * behind a feature gate is judged as if the gate were on. A fault in a volume is not repeated for its mounts.
 */
export function findViolations(spec: CutSpec, version: Version): Violation[] {
  const violations: Violation[] = [];
  const pod = new Scope(violations, version);
  checkVolumes(pod, spec.volumes ?? []);
  for (const list of ['initContainers', 'containers', 'ephemeralContainers'] as const) {
    for (const [index, container] of (spec[list] ?? []).entries()) {
      const scope = pod.at(list, index).about({ container: container.name });
      checkContainer(scope, container, spec, list === 'ephemeralContainers');
    }
  }
  return violations;
}
