import { orFault, SyntaxFault } from '../read/fault.ts';
import { isObject, setEntry, type JsonObject, type JsonValue } from '../read/json-value.ts';
import { MAX_DEPTH } from '../read/limits.ts';
import { parseGeneralYaml, type ParseOptions } from './general.ts';
import { keyText, resolvePlain } from './scalars.ts';

const FIRST = String.raw`(?:[\w/.$(~+=\\^;]|-(?=[^ \n:]))`;
const WORD_REST = String.raw`[^ \n:]*(?::+[^ \n:]+)*`;
const MORE_WORDS = String.raw`(?: +:*[^ \n:#]${WORD_REST})*`;
const QUOTED = String.raw`[^"\\]*(?:\\(?:["\\nt ]|\n(?! *\n))[^"\\]*)*`;
const STRING_LIST = String.raw`\[ *(?:"[^"\\\n]*"(?:, *"[^"\\\n]*")* *)?\]`;

const KEY = new RegExp(String.raw`(${FIRST}${WORD_REST}):(?: +|(?=\n))`, 'y');
/** Plain, in double quotes, in single quotes, the same as JSON, or the head of a literal block. */
const VALUE = new RegExp(
  String.raw`(?:(${FIRST}${WORD_REST}${MORE_WORDS})|"(${QUOTED})"|'([^']*)'|(\{\}|${STRING_LIST})|(\|-?))(?: +#.*| *)\n`,
  'y',
);
const CONTINUATION = new RegExp(String.raw`(:*[^ \n:#]${WORD_REST}${MORE_WORDS}) *\n`, 'y');
const TO_NEXT_CONTENT = /(?: *(?:#.*)?\n)* */y;
const BREAK = /(?<! ) *\n[ \n]*/g;
const ESCAPE_OR_BREAK = /\\(?:\n *|.)|(?<![^\\] ) *\n[ \n]*/g;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', '\n': '' };
const SPACES = / */y;
// oxlint-disable-next-line no-control-regex
const UNUSUAL_CHARACTER = /[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
const LONGEST_KEY = 1000;

class Unsure extends Error {}

/**
 * A short cut for block YAML as tools write it, several times as fast as the general parser in a process that has just
 * started. It hands an unusual value to that parser, and gives undefined for a document that it is not sure of, so
 * it never decides that something is wrong.
 */
export function parseOutline(text: string, options: ParseOptions): JsonValue | undefined {
  // A block of text that ends the file with no line feed must not gain one.
  if (UNUSUAL_CHARACTER.test(text) || (!text.endsWith('\n') && /[|>]/.test(text))) return undefined;
  try {
    return new Outline(text.endsWith('\n') ? text : `${text}\n`, options).document();
  } catch (error) {
    // An expression runs out of stack on a line of millions of words.
    if (error instanceof Unsure || error instanceof RangeError) return undefined;
    throw error;
  }
}

class Outline {
  readonly #text: string;
  readonly #options: ParseOptions;
  /** The next character to read, and its column; the column is -1 at the end. */
  #at = 0;
  #column = 0;

  constructor(text: string, options: ParseOptions) {
    this.#text = text;
    this.#options = options;
  }

  document(): JsonValue {
    this.#advance(0);
    if (this.#column < 0) return null;
    const start = this.#at;
    const value = this.#collection(1);
    if (value === undefined || this.#column >= 0) throw new Unsure();
    if (this.#options.positions) this.#options.positions.start = this.#options.offset + start;
    return value;
  }

  #advance(from: number): void {
    TO_NEXT_CONTENT.lastIndex = from;
    TO_NEXT_CONTENT.test(this.#text);
    const at = (this.#at = TO_NEXT_CONTENT.lastIndex);
    this.#column = at === this.#text.length ? -1 : at === 0 ? 0 : at - this.#text.lastIndexOf('\n', at - 1) - 1;
  }

  /** The list or mapping that starts here, if one does. */
  #collection(depth: number): JsonValue | undefined {
    if (depth > MAX_DEPTH / 2) throw new Unsure();
    return this.#text.startsWith('- ', this.#at) ? this.#sequence(depth) : this.#mapping(depth);
  }

  #sequence(depth: number): JsonValue[] {
    const text = this.#text;
    const column = this.#column;
    const options = this.#options;
    const items: JsonValue[] = [];
    while (this.#column === column && text.startsWith('- ', this.#at)) {
      const dash = this.#at;
      this.#at = skipSpaces(text, dash + 1);
      this.#column += this.#at - dash;
      if (options.positions) {
        // Such an item begins further on.
        if (/^-?[\n#&!|>]/.test(text.slice(this.#at, this.#at + 2))) throw new Unsure();
        options.positions.set(items, items.length, options.offset + this.#at);
      }
      items.push(this.#collection(depth + 1) ?? this.#scalar(column, dash));
    }
    return items;
  }

  #mapping(depth: number): JsonObject | undefined {
    const text = this.#text;
    const column = this.#column;
    const options = this.#options;
    let mapping: JsonObject | undefined;
    while (this.#column === column) {
      const start = (KEY.lastIndex = this.#at);
      const written = KEY.exec(text)?.[1];
      if (written === undefined && !mapping) return undefined;
      const resolved = written === undefined || written.length > LONGEST_KEY ? null : resolvePlain(written);
      if (resolved === null) throw new Unsure();
      const key = typeof resolved === 'string' ? resolved : keyText(resolved);
      mapping ??= {};
      options.positions?.set(mapping, key, options.offset + start);

      const next = text[(this.#at = KEY.lastIndex)];
      let value: JsonValue = null;
      if (next !== '\n' && next !== '#') {
        value = this.#scalar(column, start);
      } else {
        this.#advance(this.#at);
        if (this.#column > column || (this.#column === column && text.startsWith('- ', this.#at))) {
          value = this.#collection(depth + 1) ?? this.#scalar(column, start);
        }
      }
      setEntry(mapping, key, value);
    }
    return mapping;
  }

  /** The value that starts here, of the entry or item that starts at `entryStart` in `column`. */
  #scalar(column: number, entryStart: number): JsonValue {
    VALUE.lastIndex = this.#at;
    const match = VALUE.exec(this.#text);
    const lineEnd = VALUE.lastIndex;
    if (!match) return this.#delegate(column, entryStart);
    if (match[5]) return this.#literal(column, lineEnd, match[5] === '|') ?? this.#delegate(column, entryStart);
    const start = this.#at;
    this.#advance(lineEnd);
    const plain = match[1];
    if (plain === undefined) {
      if (match[4]) return this.#json(match[4], start);
      return match[2]?.replace(ESCAPE_OR_BREAK, unescape) ?? match[3]?.replace(BREAK, unescape) ?? '';
    }
    if (this.#column > column) {
      const folded = match[0].length === plain.length + 1 ? this.#continued(plain, column, lineEnd) : undefined;
      return folded ?? this.#delegate(column, entryStart);
    }
    const value = resolvePlain(plain);
    if (typeof value === 'number' && !Number.isFinite(value)) throw new Unsure();
    return value;
  }

  /** `{}`, or a list of strings with no escapes. */
  #json(written: string, start: number): JsonValue {
    const { positions, offset } = this.#options;
    const value = JSON.parse(written) as JsonObject | string[];
    [...(positions ? written.matchAll(/"[^"]*"/g) : [])].forEach(({ index }, item) =>
      positions?.set(value, item, offset + start + index),
    );
    return value;
  }

  #continued(firstLine: string, column: number, from: number): string | undefined {
    let text = firstLine;
    for (let lineStart = from; this.#column > column; this.#advance(lineStart)) {
      CONTINUATION.lastIndex = this.#at;
      const line = this.#at === lineStart + this.#column ? CONTINUATION.exec(this.#text)?.[1] : undefined;
      if (line === undefined) return undefined;
      text += ` ${line}`;
      lineStart = CONTINUATION.lastIndex;
    }
    return text;
  }

  #literal(column: number, from: number, keepsNewline: boolean): string | undefined {
    const indentation = skipSpaces(this.#text, from) - from;
    if (indentation <= column || !/[^\n]/.test(this.#text.charAt(from + indentation))) return undefined;
    const end = this.#endOfIndented(from, indentation);
    const lines = this.#text.slice(from, end).split('\n');
    for (let index = 0; index < lines.length; index++) lines[index] = lines[index]?.slice(indentation) ?? '';
    while (lines.at(-1) === '') lines.pop();
    this.#advance(end);
    return keepsNewline ? `${lines.join('\n')}\n` : lines.join('\n');
  }

  /** Where the lines from `from` on stop being blank or so far indented. */
  #endOfIndented(from: number, indentation: number): number {
    const text = this.#text;
    for (let lineStart = from; ;) {
      const content = skipSpaces(text, lineStart);
      if (content === text.length || (content - lineStart < indentation && text[content] !== '\n')) return lineStart;
      lineStart = text.indexOf('\n', content) + 1;
    }
  }

  #delegate(column: number, entryStart: number): JsonValue {
    const end = this.#endOfIndented(this.#text.indexOf('\n', entryStart) + 1, column + 1);
    const source = ' '.repeat(column) + this.#text.slice(entryStart, end);
    const offset = this.#options.offset + entryStart - column;
    // With no budget for aliases, a document that uses one is read as a whole.
    const parent = orFault(() => parseGeneralYaml(source, { ...this.#options, offset, aliases: { left: 0 } }));
    if (parent instanceof SyntaxFault) throw new Unsure();
    const [value, ...others] = isObject(parent) || Array.isArray(parent) ? Object.values(parent) : [];
    if (value === undefined || others.length > 0) throw new Unsure();
    this.#advance(end);
    return value;
  }
}

function skipSpaces(text: string, from: number): number {
  SPACES.lastIndex = from;
  SPACES.test(text);
  return SPACES.lastIndex;
}

/** In quotes, one line break is a space, and each further one a line feed. */
function unescape(written: string): string {
  if (!written.startsWith('\\')) return written.replaceAll(' ', '').slice(1) || ' ';
  return ESCAPES[written.charAt(1)] ?? written.charAt(1);
}
