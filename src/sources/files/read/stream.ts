import type { Document, Span } from './document.ts';
import { orFault, SyntaxFault } from './fault.ts';
import { isObject, type JsonValue } from './json-value.ts';
import { MAX_DEPTH, MAX_OBJECT_LENGTH, MAX_OBJECTS_IN_FILE, TOO_DEEP, TOO_LARGE } from './limits.ts';
import { yamlDocuments } from '../yaml/stream.ts';

/** Like kubectl: JSON objects one after another, and YAML from where the text stops being that, if it stops early. */
export function* documentsOf(text: string, offset = 0): Generator<Document, void, undefined> {
  const spaces = /[ \t\n]*/y;
  for (let from = offset, count = 0; ; count++) {
    spaces.lastIndex = from;
    const start = from + (spaces.exec(text)?.[0].length ?? 0);
    if (start === text.length) return;
    const document = text[start] === '{' ? orFault(() => readJson(text, start)) : undefined;
    if (document instanceof SyntaxFault) return yield { start, end: text.length, fault: document };
    if (document) yield document;
    else if (count < 2) return yield* yamlDocuments(text, Math.max(from, text.lastIndexOf('\n', start) + 1));
    else return yield { start, end: text.length, fault: new SyntaxFault(start, 'what starts here is not valid JSON') };
    from = document.end;
  }
}

function readJson(text: string, start: number): Document | undefined {
  const outline = scan(text, start);
  if (!outline) return undefined;
  const { end, items } = outline;
  const listed = items.reduce((sum, item) => sum + item.end - item.start, 0);
  const large = [...items, { start, end: end - listed }].find((span) => span.end - span.start > MAX_OBJECT_LENGTH);
  if (large) throw new SyntaxFault(large.start, TOO_LARGE);
  let value: JsonValue;
  try {
    value = JSON.parse(text.slice(start, end)) as JsonValue;
  } catch {
    return undefined;
  }
  const isList = isObject(value) && Array.isArray(value.items) && value.items.length === items.length;
  return { start, end, format: 'json', value, items: isList ? items : undefined };
}

/** Finds where the object at `start` ends, and the objects in its `items`, by brackets alone. */
function scan(text: string, start: number): { end: number; items: Span[] } | undefined {
  const marks = /["[\]{}]/g;
  marks.lastIndex = start;
  let items: Span[] = [];
  let inItems = false;
  let itemStart = 0;
  for (let depth = 0; marks.test(text);) {
    const at = marks.lastIndex - 1;
    const mark = text[at];
    if (mark === '"') {
      const close = closingQuote(text, at);
      if (close < 0) return undefined;
      if (depth === 1) inItems = text.slice(at + 1, close) === 'items';
      marks.lastIndex = close + 1;
    } else if (mark === '{' || mark === '[') {
      if (++depth > MAX_DEPTH) throw new SyntaxFault(at, TOO_DEEP);
      if (inItems && depth === 2) items = [];
      if (depth === 3) itemStart = at;
    } else if (--depth === 0) {
      return { end: at + 1, items };
    } else if (inItems && depth === 2 && items.push({ start: itemStart, end: at + 1 }) > MAX_OBJECTS_IN_FILE) {
      throw new SyntaxFault(itemStart, 'the List has too many items');
    }
  }
  return undefined;
}

function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return -1;
}
