import { isDeepStrictEqual } from 'node:util';
import type { V1Container } from '@kubernetes/client-node';
import { isRecord } from '../shared/json.ts';
import { unique } from '../shared/collections.ts';
import { PLACES, type Revision } from '../remedies/revision.ts';
import type { Target } from '../remedies/target.ts';

/** A strategic merge patch. */
export interface Patch {
  readonly body: object;
  /** For maps of `body`: why they are there. */
  readonly comments: ReadonlyMap<unknown, readonly string[]>;
}

/** The patch that turns the target's spec into the revision's. Remedies add and change items, and remove none. */
export function patchBetween(
  { spec: before, specPath }: Target,
  { spec: after, reasons }: Revision,
): Patch | undefined {
  const comments = new Map<unknown, string[]>();
  const commented = <T>(place: string, value: T): T => {
    const texts = unique(reasons.filter((reason) => reason.place === place).map(({ text }) => text));
    if (value && texts.length > 0) comments.set(value, texts);
    return value;
  };
  const containers = (old?: V1Container[], current?: V1Container[]): object[] | undefined =>
    mergedList(old, current, 'name', (container, original) => {
      const { name, volumeMounts } = container;
      if (!original) return commented(PLACES.container(name), container);
      const mounts = mergedList(original.volumeMounts, volumeMounts, 'mountPath', (mount, was) =>
        commented(PLACES.mount(name, mount.mountPath), {
          mountPath: mount.mountPath,
          name: mount.name,
          ...changes(was, mount),
        }),
      );
      return { name, volumeMounts: mounts };
    });

  const initNames = (after.initContainers ?? []).map(({ name }) => ({ name }));
  const earlierInits = before.initContainers?.length ?? 0;
  const spec = {
    securityContext: commented(PLACES.fsGroup, changes(before.securityContext, after.securityContext)),
    '$setElementOrder/initContainers': earlierInits > 0 && initNames.length > earlierInits ? initNames : undefined,
    initContainers: containers(before.initContainers, after.initContainers),
    containers: containers(before.containers, after.containers),
    volumes: mergedList(before.volumes, after.volumes, 'name', (volume, was) =>
      commented(PLACES.volume(volume.name), { name: volume.name, ...changes(was, volume) }),
    ),
  };
  if (Object.values(spec).every((value) => value === undefined)) return undefined;
  return { body: specPath.reduceRight<object>((inner, key) => ({ [key]: inner }), spec), comments };
}

/** The entries for a list that is merged by `key`: one for each item that is new or differs. */
function mergedList<T extends object>(
  before: readonly T[] | undefined,
  after: readonly T[] | undefined,
  key: keyof T,
  entryOf: (item: T, original: T | undefined) => object,
): object[] | undefined {
  const entries = (after ?? []).flatMap((item) => {
    const original = before?.find((other) => other[key] === item[key]);
    return original && !changes(original, item) ? [] : [entryOf(item, original)];
  });
  return entries.length > 0 ? entries : undefined;
}

/** The fields that differ. null removes a field, and a list with no merge key is replaced whole. */
function changes(before: object | undefined, after: object | undefined): object | undefined {
  const [old, current]: Record<string, unknown>[] = [{ ...before }, { ...after }];
  const entries = Object.keys({ ...old, ...current }).flatMap((key): [string, unknown][] => {
    const [was, is] = [old?.[key], current?.[key]];
    if (isDeepStrictEqual(was, is)) return [];
    const change = isRecord(was) && isRecord(is) ? changes(was, is) : (is ?? null);
    return change === undefined ? [] : [[key, change]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
