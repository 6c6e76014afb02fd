import { isDeepStrictEqual } from 'node:util';
import type { Revision } from '../remedies/revision.ts';
import type { Target } from '../remedies/target.ts';
import { unique } from '../shared/collections.ts';
import { isRecord, type JsonObject } from '../shared/json.ts';

/** A strategic merge patch. */
export interface Patch {
  readonly body: object;
  /** For maps of `body`: why they are there. */
  readonly comments: ReadonlyMap<unknown, readonly string[]>;
}

/** The lists that Kubernetes merges item by item, and the field that tells items apart. Any other is replaced whole. */
export const MERGE_KEYS: ReadonlyMap<string, string> = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['volumes', 'name'],
  ['env', 'name'],
  ['volumeMounts', 'mountPath'],
  ['volumeDevices', 'devicePath'],
]);

/** The target's object, as far as it is known, with this pod spec and these fields of the workload's own spec. */
export function objectWith({ specPath, settings }: Target, revision: Pick<Revision, 'spec' | 'settings'>): JsonObject {
  // A patch reads best in this order.
  const { securityContext, initContainers, containers, ...rest } = revision.spec;
  const spec = { securityContext, initContainers, containers, ...rest };
  const nested = specPath.slice(1).reduceRight<object>((inner, key) => ({ [key]: inner }), spec);
  return { spec: { ...settings, ...revision.settings, ...nested } };
}

/** The patch that turns the target into the revision. */
export function patchBetween(target: Target, revision: Revision): Patch | undefined {
  const comments = new Map<unknown, string[]>();
  const note = (path: readonly string[], part: object): void => {
    const texts = revision.reasons.filter(({ place }) => isAt(place, path)).map(({ text }) => text);
    if (texts.length > 0) comments.set(part, unique(texts));
  };
  const body = changes(objectWith(target, { spec: target.spec }), objectWith(target, revision), [], note);
  return body && { body, comments };
}

/** A place names the end of a path. */
function isAt(place: readonly string[], path: readonly string[]): boolean {
  return isDeepStrictEqual(place, path.slice(-place.length));
}

type Note = (path: readonly string[], part: object) => void;

/** The fields that differ, after those of `lead`. null removes a field. */
function changes(before: JsonObject, after: JsonObject, path: string[], note: Note, lead = {}): object | undefined {
  const entries = unique([...Object.keys(after), ...Object.keys(before)]).flatMap((key): [string, unknown][] => {
    const [was, is] = [before[key], after[key]];
    if (was === is || isDeepStrictEqual(was, is)) return [];
    const mergeKey = MERGE_KEYS.get(key);
    if (mergeKey) return listChanges(itemsOf(was), itemsOf(is), [...path, key], mergeKey, note);
    if (!isRecord(is)) return [[key, is ?? null]];
    const isNewAndEmpty = !isRecord(was) && Object.keys(is).length === 0;
    const change = isNewAndEmpty ? is : changes(isRecord(was) ? was : {}, is, [...path, key], note);
    return change ? [[key, change]] : [];
  });
  if (entries.length === 0) return undefined;
  const part = { ...lead, ...Object.fromEntries(entries) };
  note(path, part);
  return part;
}

function itemsOf(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

function listChanges(
  was: JsonObject[],
  is: JsonObject[],
  path: string[],
  key: string,
  note: Note,
): [string, unknown][] {
  const list = path.at(-1) ?? '';
  const twinIn = (items: JsonObject[], item: JsonObject): JsonObject | undefined =>
    items.find((other) => other[key] === item[key]);
  // The name is repeated because tools that check a patch by the schema demand it.
  const changed = is.flatMap((item) => {
    const lead = { [key]: item[key], name: item.name };
    return changes(twinIn(was, item) ?? {}, item, [...path, String(item[key])], note, lead) ?? [];
  });
  const removed = was.filter((item) => !twinIn(is, item)).map((item) => ({ [key]: item[key], $patch: 'delete' }));
  if (changed.length + removed.length === 0) return [];
  // Init containers run in order.
  const needsOrder = list === 'initContainers' && was.length > 0 && is.some((item) => !twinIn(was, item));
  const order: [string, unknown] = [`$setElementOrder/${list}`, is.map((item) => ({ [key]: item[key] }))];
  return [...(needsOrder ? [order] : []), [list, [...changed, ...removed]]];
}
