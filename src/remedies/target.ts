import { isTokenVolume, mapContainers, type CutSpec } from '../declared/spec.ts';
import type { Origin } from '../declared/subject.ts';
import type { WorkloadSettings } from '../declared/workload-info.ts';
import { WORKLOAD_KINDS, workloadKindOf } from '../declared/workload-kinds.ts';
import { derive } from '../facts/store.ts';
import type { Pod } from '../model/pod/pod.ts';
import { valueOf } from '../shared/fact.ts';

/** The object that a patch is for. */
export interface Target {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  /** Its pod spec as it is written now, cut. */
  readonly spec: CutSpec;
  readonly settings?: WorkloadSettings;
  /** From the object to its pod spec. */
  readonly specPath: readonly string[];
  /** Set where `spec` is worked back from an admitted pod, because nothing records how that was written. */
  readonly reconstructed?: boolean;
  /** Set where the object itself was read from a file. */
  readonly origin?: Origin;
  /** The node of a static pod. */
  readonly node?: string;
}

/** What a patch for this pod would be applied to, or why there can be none. */
export const targetOf = derive((pod: Pod): Target | string => {
  const { workload, shape, subject } = pod;
  const { kind, name, operator, label } = workload;
  if (operator) {
    const owner = `${operator.kind}/${operator.name}`;
    return owner === label
      ? `${label} is a custom resource, whose operator makes the pods; make the change in its spec`
      : `${owner} controls ${label}, and its operator would undo a patch; make the change in ${owner}`;
  }
  if (pod.windows) return 'patches are made for Linux pods only';

  const object = { kind, name, namespace: shape.namespace };
  const builtIn = workloadKindOf(workload);
  if (!builtIn) {
    return {
      ...object,
      spec: shape.written ?? withoutAdmission(pod),
      specPath: ['spec'],
      reconstructed: !shape.written && kind === 'Pod',
      origin: kind === 'Pod' ? subject.origin : undefined,
      node: subject.node,
    };
  }
  const specPath = [...WORKLOAD_KINDS[builtIn].templatePath, 'spec'];
  const settings = valueOf(workload.info)?.settings;
  if (shape.planned && shape.written && shape.owner.kind === kind)
    return { ...object, spec: shape.written, settings, specPath, origin: subject.origin };
  const spec = valueOf(workload.info)?.template;
  if (spec) return { ...object, spec, settings, specPath };
  return `the template of ${label} could not be read${workload.info?.state === 'unknown' ? `: ${workload.info.why}` : ''}`;
});

/** A pod's spec, less what admission is known to have added. */
function withoutAdmission({ spec, shape }: Pod): CutSpec {
  // Each injector names its containers and volumes after itself: istio-proxy, vault-secrets.
  const prefixes = (shape.injectors ?? []).map((injector) => `${injector.toLowerCase().split(' ')[0]}-`);
  const isInjected = ({ name }: { name: string }): boolean => prefixes.some((prefix) => name.startsWith(prefix));
  const presets = shape.presets && 'injected' in shape.presets ? shape.presets.injected : [];
  const volumes = spec.volumes?.filter((volume) => !isTokenVolume(volume) && !isInjected(volume));
  const { initContainers, containers } = mapContainers(spec, (container) => ({
    ...container,
    volumeMounts: container.volumeMounts?.filter(
      ({ name, mountPath }) =>
        volumes?.some((volume) => volume.name === name) &&
        !presets.some((mount) => mount.container === container.name && mount.mountPath === mountPath),
    ),
  }));
  return {
    ...spec,
    initContainers: initContainers?.filter((container) => !isInjected(container)),
    containers: containers.filter((container) => !isInjected(container)),
    volumes,
  };
}
