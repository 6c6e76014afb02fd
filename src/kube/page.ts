import { isRecord, parseObject, type JsonObject } from '../shared/json.ts';

export interface Page {
  readonly continueToken: string | undefined;
  /** The items, parsed a few at a time as they are asked for. */
  readonly batches: Iterable<unknown[]>;
}

/** Room for a list's own metadata, with the longest of tokens. */
const HEAD_SIZE = 4096;
/** Items parsed in batches this small die young. Those of a whole page would fill the old heap. */
const BATCH_SIZE = 64 * 1024;
const ITEMS_START = ',"items":[';
/** Enough for `{"metadata":{`, or the start of a kind: how each item of a list begins. */
const OPENING_SIZE = 13;
/** They take half the time of parsing a pod. No text inside a JSON string can match, since its quotes are escaped. */
const MANAGED_FIELDS = /,"managedFields":\[[^\]]*\](?=\},"spec":)/g;

/**
 * Opens a page of a list. A built-in kind has its metadata before its items, so its token is known before they are
 * parsed. Any other page is left to `parse`, which throws on what is not a list.
 */
export function openPage(body: Buffer, parse: (text: string) => JsonObject, withoutManagedFields = false): Page {
  const itemsAt = body.subarray(0, HEAD_SIZE).indexOf(ITEMS_START);
  const head = itemsAt < 0 ? undefined : parseObject(`${body.toString('utf8', 0, itemsAt)}}`);
  if (head?.metadata) {
    const trim = (text: string): string => (withoutManagedFields ? text.replace(MANAGED_FIELDS, '') : text);
    return { continueToken: tokenOf(head), batches: batches(body, itemsAt + ITEMS_START.length, parse, trim) };
  }
  const list = parse(body.toString());
  return { continueToken: tokenOf(list), batches: [itemsOf(list)] };
}

function* batches(
  body: Buffer,
  firstItem: number,
  parse: (text: string) => JsonObject,
  trim: (text: string) => string,
): Generator<unknown[]> {
  const likelyNextItem = `,${body.toString('utf8', firstItem, firstItem + OPENING_SIZE)}`;
  let start = firstItem;
  for (let end = start + BATCH_SIZE; (end = body.indexOf(likelyNextItem, end)) >= 0; end = start + BATCH_SIZE) {
    // A cut inside an item leaves its brackets unbalanced, so whatever parses was cut between two.
    const batch = parseObject(`{"items":[${trim(body.toString('utf8', start, end))}]}`);
    if (!batch) break;
    yield itemsOf(batch);
    start = end + 1;
  }
  yield itemsOf(parse(`{"items":[${trim(body.toString('utf8', start))}`));
}

function tokenOf({ metadata }: JsonObject): string | undefined {
  return isRecord(metadata) && typeof metadata.continue === 'string' ? metadata.continue : undefined;
}

function itemsOf({ items }: JsonObject): unknown[] {
  return Array.isArray(items) ? items.filter(isRecord) : [];
}
