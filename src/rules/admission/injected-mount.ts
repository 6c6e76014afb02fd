import { differences, type Difference } from '../../declared/admission.ts';
import { unknown, valueOf } from '../../shared/fact.ts';
import type { Pod } from '../../model/pod/pod.ts';
import { writtenSpecOf } from '../../model/pod/workload.ts';
import { injectorNote } from '../support/injector.ts';
import { defineRule, need } from '../rule.ts';

const WHAT = 'what admission changes';

export const injectedMount = defineRule({
  id: 'injected-mount',
  group: 'Admission and files',
  summary: 'Admission added, changed or removed a mount or a volume.',
  severity: 'info',
  symptoms: ['A pod has a volume that its Deployment does not', 'A mount differs from the manifest'],
  cause:
    'Mutating webhooks, MutatingAdmissionPolicies and PodPresets change a pod as it is created. ' +
    'The rule compares a pod with its own ReplicaSet, revision or Job, or with its last-applied annotation, so a rollout is not taken for an injection. The service account token is not reported.',
  fix: 'Usually nothing. To opt out, use the label or annotation that the injector offers.',
  windows: true,
  *pod(pod) {
    const { shape, facts, spec } = pod;
    if (shape.dryRun?.state === 'unknown') need(shape.dryRun, WHAT);
    const written = need(writtenSpecOf(shape, facts), WHAT);
    const found = written
      ? differences(written.spec, spec, generatedVolumes(pod, written.spec.volumes ?? []))
      : presetMounts(pod);
    if (written?.edited && found.length > 0)
      need(unknown('unsupported', `${written.source} may have been edited since the pod was made`), WHAT);
    for (const { change, container, volume, mountPath, detail } of found) {
      const mount = pod.mounts.find((each) => each.container.name === container && each.spec.mountPath === mountPath);
      yield {
        mount,
        container,
        volume,
        path: mountPath,
        severity: 'info',
        message: `admission ${change} ${mountPath ? `the mount at ${mountPath}` : `volume ${volume}`}`,
        declared: change === 'added' ? 'absent' : 'present',
        actual: `${change} by admission`,
        notes: [detail, written && `compared with ${written.source}`, injectorNote(pod, { volume, mountPath })],
      };
    }
  },
});

/** A StatefulSet adds a claim for each claim template. Where the set is out of sight, their names give them away. */
function generatedVolumes({ workload, subject, spec }: Pod, written: readonly { name: string }[]): readonly string[] {
  // Reading the pod's name sets it apart from its replicas.
  if (workload.kind !== 'StatefulSet') return [];
  const claims = (spec.volumes ?? []).filter(
    ({ name, persistentVolumeClaim }) => persistentVolumeClaim?.claimName === `${name}-${subject.name}`,
  );
  const byName = claims.filter(({ name }) => !written.some((volume) => volume.name === name));
  return [...(valueOf(workload.info)?.claimTemplates ?? []), ...byName.map(({ name }) => name)];
}

function presetMounts({ shape: { presets } }: Pod): Difference[] {
  return presets && 'injected' in presets ? presets.injected.map((mount) => ({ ...mount, change: 'added' })) : [];
}
