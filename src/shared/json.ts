export type JsonObject = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for anything else. The parser's own error is dropped, since it quotes the text, which may be secret. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** For plain data. Node's own `isDeepStrictEqual` is several times as slow. */
export function isSameJson(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) return Array.isArray(right) && isSameList(left, right);
  return isRecord(left) && isRecord(right) && isSameRecord(left, right);
}

function isSameList(left: readonly unknown[], right: readonly unknown[]): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (!isSameJson(left[index], right[index])) return false;
  return true;
}

/** A field that is undefined counts as left out. */
function isSameRecord(left: JsonObject, right: JsonObject): boolean {
  let unmatched = 0;
  for (const key in right) if (right[key] !== undefined) unmatched++;
  for (const key in left) {
    const value = left[key];
    if (value === undefined) continue;
    if (value !== right[key] && !isSameJson(value, right[key])) return false;
    unmatched--;
  }
  return unmatched === 0;
}
