import type { Document, ParsedDocument, Span } from '../document.ts';
import { orFault, SyntaxFault } from '../fault.ts';
import { isObject, type JsonValue } from '../json-value.ts';
import { MAX_ALIASED_VALUES, MAX_OBJECT_LENGTH, MAX_OBJECTS_IN_FILE } from '../limits.ts';
import { parseYaml } from './parse.ts';
import type { AliasBudget } from './values.ts';

/** The documents of `text` from `from` on. Like kubectl, it cuts at every line that starts with `---`, then parses. */
export function* yamlDocuments(text: string, from: number): Generator<Document> {
  const aliases = { left: MAX_ALIASED_VALUES + text.length };
  for (let start = from; start < text.length;) {
    const end = text.startsWith('---', start) ? start : text.indexOf('\n---', start) + 1 || text.length;
    const next = text.indexOf('\n', end) + 1 || text.length;
    // Files that were joined may each bring a byte order mark.
    yield readDocument(text, { start: text[start] === '\ufeff' ? start + 1 : start, end }, aliases);
    if (!/^\s*(?:#|$)/.test(text.slice(end + 3, next))) {
      yield { start: end, end: next, fault: new SyntaxFault(end, 'only a comment may follow "---" on its line') };
    }
    start = next;
  }
}

function readDocument(text: string, span: Span, aliases: AliasBudget): Document {
  const whole = text.slice(span.start, span.end);
  // kubectl reads nothing between an end marker and the next "---".
  const endMarker = !whole.includes('\n...') ? -1 : whole.search(/\n\.\.\.(?:\s|$)/);
  const source = endMarker < 0 ? whole : whole.slice(0, endMarker + 1);
  const parse = ({ start, end }: Span): JsonValue => parseYaml(text.slice(start, end), { offset: start, aliases });
  const body = { start: span.start, end: span.start + source.length };

  const list = orFault(() => readList(source, body, parse));
  if (list && !(list instanceof SyntaxFault)) return list;
  // Items that share an anchor can only be read together.
  const value = list && source.length > MAX_OBJECT_LENGTH ? list : orFault(() => parse(body));
  if (value instanceof SyntaxFault) return { ...span, fault: templateFault(source, span.start, value) ?? value };
  return { ...body, format: 'yaml', value };
}

/** Reads a List item by item, so that neither parsing a large dump nor finding a field in it takes much memory. */
function readList(source: string, body: Span, parse: (span: Span) => JsonValue): ParsedDocument | undefined {
  const header =
    source.startsWith('items:') || source.includes('\nitems:') ? /^items: *\n(?=( *)- )/m.exec(source) : null;
  if (!header) return undefined;
  const margin = header[1] ?? '';
  const boundaries = new RegExp(`\\n(?:(${margin}- )|[^\\s#])`, 'g');
  const items: Span[] = [];
  let start = header.index + header[0].length;
  for (let more = true; more;) {
    if (items.length === MAX_OBJECTS_IN_FILE) throw new SyntaxFault(body.start + start, 'the List has too many items');
    boundaries.lastIndex = start;
    const boundary = boundaries.exec(source);
    const end = boundary ? boundary.index + 1 : source.length;
    items.push({ start: body.start + start, end: body.start + end });
    more = boundary?.[1] !== undefined;
    start = end;
  }

  const before = parse({ start: body.start, end: body.start + header.index + header[0].length });
  const values = items.map(parse);

  const rest = source.slice(start);
  const after = /^(?:\w|$)/.test(rest) ? (parse({ start: body.start + start, end: body.end }) ?? {}) : undefined;
  if (!isObject(before) || !isObject(after) || 'items' in after) return undefined;
  if (!values.every((value) => Array.isArray(value) && value.length === 1)) return undefined;
  return { ...body, format: 'yaml', value: { ...before, items: values.flat(), ...after }, items };
}

const TEMPLATE_MARK = /\{\{|\{%/;

/** Blames a template's braces, where they stand on the line of the fault or bare on the line before it. */
function templateFault(source: string, offset: number, fault: SyntaxFault): SyntaxFault | undefined {
  const at = fault.offset - offset;
  const lineEnd = source.indexOf('\n', at);
  const upToFault = source.slice(0, lineEnd < 0 ? undefined : lineEnd);
  const lineStart = upToFault.lastIndexOf('\n') + 1;
  const onLine = upToFault.slice(lineStart).search(TEMPLATE_MARK);
  // A directive on a line of its own often trips the parser only on the next.
  const previousStart = upToFault.lastIndexOf('\n', Math.max(0, lineStart - 2)) + 1;
  const onPrevious = /^([^"'#\n]*?)\{[{%]/.exec(upToFault.slice(previousStart, lineStart))?.[1]?.length;
  const found = onPrevious === undefined ? (onLine < 0 ? undefined : lineStart + onLine) : previousStart + onPrevious;
  if (found === undefined) return undefined;
  return new SyntaxFault(
    offset + found,
    'this is an unrendered template ({{ … }}); render it first, as with `helm template`, and pass the result',
  );
}
