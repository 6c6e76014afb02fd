import type { V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import { isRecord } from '../shared/json.ts';
import { BINARY_NAME } from '../shared/plugin.ts';

export const IGNORE_ANNOTATION = `${BINARY_NAME}/ignore`;
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface Owner {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
}

export function controllerOf(metadata: V1ObjectMeta | undefined): Owner | undefined {
  const owner = metadata?.ownerReferences?.find((reference) => reference.controller);
  return owner && { apiVersion: owner.apiVersion ?? '', kind: owner.kind ?? '', name: owner.name ?? '' };
}

/** Seconds since 1970. The client's types say Date, but we parse replies as plain JSON. */
export function secondsOf(time: Date | string | undefined | null): number | undefined {
  const seconds = time ? Math.floor(new Date(time).getTime() / 1000) : NaN;
  return seconds > 0 ? seconds : undefined;
}

/** When one of these top-level fields was last written, as far as the object records it. */
export function lastWritten(metadata: V1ObjectMeta | undefined, fields: readonly string[]): number | undefined {
  const times = (metadata?.managedFields ?? [])
    .filter((entry) => fields.some((field) => `f:${field}` in (entry.fieldsV1 ?? {})))
    .map((entry) => secondsOf(entry.time) ?? 0);
  return Math.max(secondsOf(metadata?.creationTimestamp) ?? 0, ...times) || undefined;
}

/** The pod spec at `path` in what `kubectl apply` last sent. Anyone can write that annotation, so it is checked. */
export function lastAppliedSpec(metadata: V1ObjectMeta | undefined, path: readonly string[]): V1PodSpec | undefined {
  const text = metadata?.annotations?.[LAST_APPLIED];
  if (!text) return undefined;
  try {
    // A reviver makes parsing many times as slow.
    let value: unknown = JSON.parse(text, text.includes('null') ? (_, item: unknown) => item ?? undefined : undefined);
    for (const key of path) value = isRecord(value) ? value[key] : undefined;
    return isPodSpec(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isPodSpec(value: unknown): value is V1PodSpec {
  const isList = (list: unknown, check: (item: Record<string, unknown>) => boolean): boolean =>
    list === undefined ||
    (Array.isArray(list) &&
      [...(list as unknown[])].every((i) => isRecord(i) && typeof i.name === 'string' && check(i)));
  const isContainer = (container: Record<string, unknown>): boolean =>
    isList(container.volumeMounts, (mount) => typeof mount.mountPath === 'string');
  return (
    isRecord(value) &&
    Array.isArray(value.containers) &&
    [value.containers, value.initContainers, value.ephemeralContainers].every((list) => isList(list, isContainer)) &&
    isList(value.volumes, () => true)
  );
}

/** Whether a pod is deleted, and its kubelet has yet to finish with it. That ends by taking the grace period away. */
export function awaitsKubelet({ deletionTimestamp, deletionGracePeriodSeconds }: V1ObjectMeta = {}): boolean {
  return Boolean(deletionTimestamp && deletionGracePeriodSeconds);
}
