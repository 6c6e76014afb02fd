import { orFault, SyntaxFault } from '../fault.ts';
import { isObject, setEntry, type JsonObject, type JsonValue } from '../json-value.ts';
import { MAX_DEPTH } from '../limits.ts';
import { parseGeneralYaml, type ParseOptions } from './general.ts';
import { resolvePlain } from './scalars.ts';
import { CONTROL_CHARACTER } from './strictness.ts';

const WORD_REST = String.raw`[^\s:]*(?::+[^\s:]+)*`;
const PLAIN = String.raw`(?:[\w/.$(~+=\\^;]|-(?=[^\s:]))${WORD_REST}(?: +:*[^\s:#]${WORD_REST})*`;
const BLANK_LINES = String.raw`(?: *(?:#.*)?\n)*`;
const KEY = /([\w/.][\w/.:-]{0,500}):(?: +|(?=\n))/y;
const ONE_LINE_VALUE = new RegExp(
  String.raw`(?:(${PLAIN})|"([^"\\\n]*)"|'([^'\n]*)'|(\{\}|\[\]|\|-?))(?: +#.*| *)\n`,
  'y',
);
const CONTINUATION = new RegExp(String.raw`( +)(:*[^\s:#]${WORD_REST}(?: +:*[^\s:#]${WORD_REST})*) *\n`, 'y');
const TO_NEXT_CONTENT = new RegExp(`${BLANK_LINES}( *)`, 'y');
const SPACES = / */y;
const UNUSUAL_CHARACTER = /[\t\x85\u2028\u2029\ufeff]/;

class NotPlain extends Error {}

/**
 * A short cut for block YAML as tools write it, several times as fast as the general parser in a process that has just
 * started. It hands an unusual value to that parser, and gives undefined for a document that it is not sure of, so
 * it never decides that something is wrong.
 */
export function parseOutline(text: string, options: ParseOptions): JsonValue | undefined {
  if (UNUSUAL_CHARACTER.test(text) || CONTROL_CHARACTER.test(text)) return undefined;
  try {
    return new Outline(text.endsWith('\n') ? text : `${text}\n`, options).document();
  } catch (error) {
    // An expression runs out of stack on a line of millions of words.
    if (error instanceof NotPlain || error instanceof RangeError) return undefined;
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
    if (this.#column >= 0) throw new NotPlain();
    if (this.#options.positions) this.#options.positions.start = this.#options.offset + start;
    return value;
  }

  #match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.#text);
  }

  #advance(from: number): void {
    const indentation = this.#match(TO_NEXT_CONTENT, from)?.[1] ?? '';
    this.#at = TO_NEXT_CONTENT.lastIndex;
    this.#column = this.#at < this.#text.length ? indentation.length : -1;
  }

  #atItem(): boolean {
    return this.#text.startsWith('- ', this.#at);
  }

  #collection(depth: number): JsonValue {
    if (depth > MAX_DEPTH / 2) throw new NotPlain();
    return this.#atItem() ? this.#sequence(depth) : this.#mapping(depth);
  }

  #sequence(depth: number): JsonValue[] {
    const items: JsonValue[] = [];
    const column = this.#column;
    while (this.#column === column && this.#atItem()) {
      const dash = this.#at;
      this.#match(SPACES, dash + 1);
      this.#at = SPACES.lastIndex;
      // The item itself begins further on.
      if (/[\n#&!|>]/.test(this.#text.charAt(this.#at)) && this.#options.positions) throw new NotPlain();
      this.#column += this.#at - dash;
      this.#options.positions?.set(items, items.length, this.#options.offset + this.#at);
      const nested = this.#atItem() || this.#match(KEY, this.#at);
      items.push(nested ? this.#collection(depth + 1) : this.#scalar(column, dash));
    }
    return items;
  }

  #mapping(depth: number): JsonObject {
    const mapping: JsonObject = {};
    const column = this.#column;
    while (this.#column === column) {
      const start = this.#at;
      const key = this.#match(KEY, start)?.[1];
      if (key === undefined || resolvePlain(key) !== key) throw new NotPlain();
      this.#options.positions?.set(mapping, key, this.#options.offset + start);
      this.#at = KEY.lastIndex;
      const next = this.#text[this.#at];
      if (next === '\n' || next === '#') {
        this.#advance(this.#at);
        const nested = this.#column > column || (this.#column === column && this.#atItem());
        setEntry(mapping, key, nested ? this.#collection(depth + 1) : null);
      } else {
        setEntry(mapping, key, this.#scalar(column, start));
      }
    }
    return mapping;
  }

  /** The value that starts here, of the entry or item that starts at `entryStart`. */
  #scalar(column: number, entryStart: number): JsonValue {
    const match = this.#match(ONE_LINE_VALUE, this.#at);
    if (!match) return this.#delegate(column, entryStart);
    const lineEnd = ONE_LINE_VALUE.lastIndex;
    const plain = match[1];
    const mark = match[4];
    if (mark?.startsWith('|'))
      return this.#literal(column, lineEnd, mark === '|') ?? this.#delegate(column, entryStart);
    this.#advance(lineEnd);
    if (plain === undefined) return match[2] ?? match[3] ?? (mark === '{}' ? {} : []);
    if (this.#column <= column) {
      const value = resolvePlain(plain);
      if (typeof value === 'number' && !Number.isFinite(value)) throw new NotPlain();
      return value;
    }
    const folded = match[0].length === plain.length + 1 ? this.#fold(plain, column, lineEnd) : undefined;
    return folded ?? this.#delegate(column, entryStart);
  }

  #fold(firstLine: string, column: number, from: number): string | undefined {
    let text = firstLine;
    for (let at = from; this.#column > column; this.#advance(at)) {
      const line = this.#match(CONTINUATION, at)?.[2];
      if (line === undefined) return undefined;
      text += ` ${line}`;
      at = CONTINUATION.lastIndex;
    }
    return text;
  }

  #literal(column: number, from: number, keepsNewline: boolean): string | undefined {
    this.#match(SPACES, from);
    const indentation = SPACES.lastIndex - from;
    if (indentation <= column || this.#text[SPACES.lastIndex] === '\n') return undefined;
    const lines = linesIndentedBy(indentation);
    const body = this.#match(lines.all, from)?.[0] ?? '';
    this.#advance(from + body.length);
    const text = body.replace(lines.margin, '');
    let end = text.length;
    while (text[end - 1] === '\n') end--;
    return text.slice(0, keepsNewline ? end + 1 : end);
  }

  #delegate(column: number, entryStart: number): JsonValue {
    const firstLineEnd = this.#text.indexOf('\n', entryStart) + 1;
    const end = firstLineEnd + (this.#match(linesIndentedBy(column + 1).all, firstLineEnd)?.[0].length ?? 0);
    const source = ' '.repeat(column) + this.#text.slice(entryStart, end);
    const offset = this.#options.offset + entryStart - column;
    // With no budget for aliases, a document that uses one is read as a whole.
    const parent = orFault(() => parseGeneralYaml(source, { ...this.#options, offset, aliases: { left: 0 } }));
    if (parent instanceof SyntaxFault) throw new NotPlain();
    const [value, ...others] = isObject(parent) || Array.isArray(parent) ? Object.values(parent) : [];
    if (value === undefined || others.length > 0) throw new NotPlain();
    this.#advance(end);
    return value;
  }
}

const indentedLines = new Map<number, { all: RegExp; margin: RegExp }>();

/** `all` matches a run of lines that are blank or so indented; `margin` matches that indentation. */
function linesIndentedBy(count: number): { all: RegExp; margin: RegExp } {
  let patterns = indentedLines.get(count);
  if (!patterns) {
    patterns = { all: new RegExp(`(?: {${count}}.*\n| *\n)*`, 'y'), margin: new RegExp(`^ {1,${count}}`, 'gm') };
    indentedLines.set(count, patterns);
  }
  return patterns;
}
