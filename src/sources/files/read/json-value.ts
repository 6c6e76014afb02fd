export type JsonValue = string | number | boolean | null | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

export function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Assigns as JSON.parse does: `__proto__` is a key like any other. */
export function setEntry(object: JsonObject, key: string, value: JsonValue): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function valueAt(root: JsonValue, keys: readonly string[]): JsonValue | undefined {
  return keys.reduce<JsonValue | undefined>((value, key) => (isObject(value) ? value[key] : undefined), root);
}

/** Null items of lists stay, so that an index still leads to its place in the file. */
export function dropNullFields(value: JsonValue | undefined): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value)) return value.forEach(dropNullFields);
  for (const key in value) {
    const child = value[key];
    if (child === null) delete value[key];
    else if (typeof child === 'object') dropNullFields(child);
  }
}
