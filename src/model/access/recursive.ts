import { runtimeClasses } from '../../facts/api/node.ts';
import { known, unknown, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { hasStarted, type Mount } from '../pod/pod.ts';

export type Recursion = 'enabled' | 'not-asked' | 'gate-off' | 'runtime-lacks-it';

/** Whether a mount is read-only all the way down, and if not, why. */
export function recursionOf(mount: Mount): Known<Recursion> | Unknown {
  const { pod, container, spec } = mount;
  if (spec.recursiveReadOnly !== 'Enabled' && spec.recursiveReadOnly !== 'IfPossible') return known('not-asked');
  const gate = pod.kubelet.gate('RecursiveReadOnlyMounts');
  if (container.state.recursive?.includes(spec.mountPath)) return known('enabled');
  if (gate.state === 'unknown') return gate;

  const node = valueOf(pod.kubelet.node);
  // A kubelet lists its runtime's features only while the gate is on.
  const provenOn = gate.value.presumed && Boolean(node?.recursiveHandlers.length);
  if (!gate.value.enabled && !provenOn) return known('gate-off');
  if (!node) {
    if (hasStarted(container) && spec.recursiveReadOnly === 'IfPossible') return known('runtime-lacks-it');
    if (pod.kubelet.node?.state === 'unknown') return pod.kubelet.node;
    return unknown(
      pod.subject.origin ? 'not-in-files' : 'unsupported',
      "only a node's status says what its runtime supports",
    );
  }
  const { runtimeClassName } = pod.spec;
  const runtimeClass = runtimeClassName ? pod.facts.get(runtimeClasses, runtimeClassName) : known({ handler: '' });
  if (node.recursiveHandlers.length === 0) return known('runtime-lacks-it');
  if (runtimeClass.state === 'unknown') return runtimeClass;
  const handler = valueOf(runtimeClass)?.handler;
  return known(handler !== undefined && node.recursiveHandlers.includes(handler) ? 'enabled' : 'runtime-lacks-it');
}

/** From the API's history: 1.10.0 to 1.10.2 took an unset field for HostToContainer. */
export function propagationOf({ pod, spec }: Mount): string {
  const slaveByDefault = pod.kubelet.isAtLeast('1.10') && pod.kubelet.isAtLeast('1.10.3') === false;
  return spec.mountPropagation ?? (slaveByDefault ? 'HostToContainer' : 'None');
}
