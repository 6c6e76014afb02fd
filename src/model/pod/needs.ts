import { memoize } from '../../shared/collections.ts';
import { differences } from '../../declared/admission.ts';
import { valueOf } from '../../shared/fact.ts';
import { contentionOver, eventsOf } from '../failure/failures.ts';
import { loggedErrorOf } from '../failure/logged-fault.ts';
import { fsGroupEffectOn } from '../access/fs-group.ts';
import { derivedModeOf } from '../access/mode.ts';
import { nestingsOf } from './nesting.ts';
import { hasStarted, type Pod } from './pod.ts';
import { filesOf, referencesOf } from './projection.ts';
import { recursionOf } from '../access/recursive.ts';
import { containersOf, isTokenVolume } from '../../declared/spec.ts';
import { isFailing, type Shape, type Subject } from '../../declared/subject.ts';
import type { Volume } from './volume.ts';
import { createFailureOf, writtenSpecOf } from './workload.ts';

/** Asks for every fact that the rules will look at, beyond those that building the model asked for. */
export function askFor(pod: Pod): void {
  const { shape, facts, kubelet } = pod;
  const written = valueOf(writtenSpecOf(shape, facts));
  const refused =
    createFailureOf(pod.workload, shape.namespace, facts).state === 'known' || shape.dryRun?.state === 'refused';
  const generated = valueOf(pod.workload.info)?.claimTemplates ?? [];
  if (refused || (written && differences(written.spec, pod.spec, generated).length > 0)) facts.get('policies');
  eventsOf(pod);

  for (const container of pod.containers) {
    loggedErrorOf(container);
    if (shape.planned) nestingsOf(container);
  }
  for (const mount of pod.mounts) {
    derivedModeOf(mount);
    recursionOf(mount);
  }
  for (const volume of pod.volumes) {
    if (volume.type === 'image') kubelet.gate('ImageVolume');
    if (volume.type === 'gitRepo') kubelet.gate('GitRepoVolumeDriver');
    if (volume.sourceType === 'csi') fsGroupEffectOn(volume, pod);
    if (volume.claim && contentionOver(pod, volume)) facts.get('namespacePods', '', shape.namespace);
    if (!isTokenVolume(volume.spec)) askForSources(pod, volume);
  }
}

/** A Secret is read only when its keys matter, or there is a sign that it is missing. */
function askForSources(pod: Pod, volume: Volume): void {
  const { facts, shape } = pod;
  const references = referencesOf(volume.spec);
  if (references.length === 0) return;
  const usesSubPath = pod.mounts.some(
    ({ volume: used, spec }) => used === volume && (spec.subPath || spec.subPathExpr),
  );
  const restricted = filesOf(volume.spec, () => undefined).some(({ mode }) => !(mode & 0o004));
  const failsToRefresh = (): boolean =>
    valueOf(facts.get('failedVolumes', '', shape.namespace))?.has(volume.name) ?? false;

  for (const { kind, name, items, optional } of references) {
    const keysMatter = usesSubPath || items.length > 0 || (optional && restricted);
    if (!keysMatter && optional) continue;
    if (!keysMatter && kind === 'ConfigMap') facts.get('configMapExists', name, shape.namespace);
    else if (keysMatter || !pod.containers.some(hasStarted) || failsToRefresh()) facts.get(kind, name, shape.namespace);
  }
}

/** Whether pods of this shape can need different facts, or get different findings, for reasons other than their state. */
const variesByPod = memoize(({ spec, programs }: Shape): boolean => {
  const hasOwnClaim = spec.volumes?.some(({ ephemeral, persistentVolumeClaim }) => ephemeral ?? persistentVolumeClaim);
  return Boolean(hasOwnClaim) || Object.values(programs ?? {}).some(({ variables }) => variables);
});

/** Whether a pod has a history of its own, which no replica can stand in for. */
export function isSingular(subject: Subject): boolean {
  return subject.hold !== undefined || isFailing(subject) || variesByPod(subject.shape);
}

const usesGatedFeature = memoize(
  ({ spec }: Shape): boolean =>
    (spec.volumes ?? []).some(({ image, gitRepo }) => image ?? gitRepo) ||
    containersOf(spec).some(({ container }) => container.volumeMounts?.some((mount) => mount.recursiveReadOnly)),
);

/** Whether the gates of a pod's own kubelet can matter to it. */
export function mayNeedGates(shape: Shape, kubeletVersion: string | undefined): boolean {
  return usesGatedFeature(shape) || /^v?1\.(7|8|9|10|11)\./.test(kubeletVersion ?? '');
}
