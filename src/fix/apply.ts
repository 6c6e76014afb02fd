import { isRecord, type JsonObject } from '../shared/json.ts';
import { MERGE_KEYS } from './patch.ts';

/** The object that kubectl makes of this one and one of our strategic merge patches. */
export function merged(object: unknown, patch: JsonObject): JsonObject {
  const result: Record<string, unknown> = isRecord(object) ? { ...object } : {};
  for (const [key, change] of Object.entries(patch)) {
    const mergeKey = MERGE_KEYS.get(key);
    if (change === undefined || key.startsWith('$setElementOrder/')) continue;
    if (change === null) delete result[key];
    else if (isRecord(change)) result[key] = merged(result[key], change);
    else if (mergeKey) result[key] = mergedList(result[key], change, mergeKey, patch[`$setElementOrder/${key}`]);
    else result[key] = change;
  }
  return result;
}

function mergedList(list: unknown, changes: unknown, key: string, order: unknown): JsonObject[] {
  const items = itemsOf(list);
  for (const change of itemsOf(changes)) {
    const index = items.findIndex((item) => item[key] === change[key]);
    if (change.$patch === 'delete') items.splice(index, index < 0 ? 0 : 1);
    // People write an item's name first.
    else if (index < 0) items.push(merged({ name: change.name ?? null }, change));
    else items[index] = merged(items[index], change);
  }
  const rank = (item: JsonObject): number => itemsOf(order).findIndex((other) => other[key] === item[key]);
  return items.sort((a, b) => rank(a) - rank(b));
}

function itemsOf(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
