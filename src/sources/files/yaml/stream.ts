import type { Document, ParsedDocument, Span } from '../read/document.ts';
import { orFault, SyntaxFault } from '../read/fault.ts';
import { isObject, type JsonValue } from '../read/json-value.ts';
import { MAX_ALIASED_VALUES, MAX_OBJECT_LENGTH, MAX_OBJECTS_IN_FILE } from '../read/limits.ts';
import { withLikelyCause } from './causes.ts';
import { parseYaml } from './parse.ts';
import { withoutSchemas } from './schemas.ts';
import type { AliasBudget } from './values.ts';

/** The documents of `text` from `from` on. Like kubectl, it cuts at every line that starts with `---`, then parses. */
export function* yamlDocuments(text: string, from: number): Generator<Document, void, undefined> {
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

  const shortened = withoutSchemas(source);
  const definition = shortened === undefined ? null : orFault(() => parseYaml(shortened, { offset: 0, aliases }));
  if (
    !(definition instanceof SyntaxFault) &&
    isObject(definition) &&
    definition.kind === 'CustomResourceDefinition' &&
    !definition.items
  ) {
    return { ...body, format: 'yaml', value: definition };
  }

  const list = orFault(() => readList(source, body, parse));
  if (list && !(list instanceof SyntaxFault)) return list;
  // Items that share an anchor can only be read together.
  const value = list && source.length > MAX_OBJECT_LENGTH ? list : orFault(() => parse(body));
  if (value instanceof SyntaxFault) return { ...span, fault: withLikelyCause(source, span.start, value) };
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
