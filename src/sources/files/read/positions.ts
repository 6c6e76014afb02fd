import type { FieldPath, FieldStep } from '../../../declared/field.ts';
import { isObject, type JsonValue } from './json-value.ts';

/** Where the entries and items of parsed collections are written, as offsets. */
export class Positions {
  /** Of the root value. */
  start = 0;
  readonly #offsets = new Map<object, Map<string | number, number>>();

  set(collection: object, key: string | number, offset: number | undefined): void {
    if (offset === undefined) return;
    const offsets = this.#offsets.get(collection) ?? new Map<string | number, number>();
    this.#offsets.set(collection, offsets.set(key, offset));
  }

  get(collection: object, key: string | number): number | undefined {
    return this.#offsets.get(collection)?.get(key);
  }

  /** The offset of the deepest part of `path` that exists. */
  find(root: JsonValue, path: FieldPath): number {
    let offset = this.start;
    let value: JsonValue | undefined = root;
    for (const step of path) {
      if (typeof value !== 'object' || value === null) break;
      const key = keyOf(value, step);
      const found = this.get(value, key);
      if (found === undefined) break;
      offset = found;
      value = Array.isArray(value) ? value[Number(key)] : value[key];
    }
    return offset;
  }
}

function keyOf(collection: JsonValue, step: FieldStep): string | number {
  if (typeof step !== 'object') return step;
  if (!Array.isArray(collection)) return -1;
  const wanted = Object.entries(step);
  return collection.findIndex((item) => isObject(item) && wanted.every(([key, text]) => (item[key] ?? '') === text));
}
