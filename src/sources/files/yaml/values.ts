import { EVENT_ID, getScalarValue, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { SyntaxFault } from '../read/fault.ts';
import { isObject, setEntry, type JsonObject, type JsonValue } from '../read/json-value.ts';
import { MAX_DEPTH, TOO_DEEP } from '../read/limits.ts';
import type { Positions } from '../read/positions.ts';
import { keyText, resolvePlain, type Scalar } from './scalars.ts';

/** How many more values aliases may add. One is shared by all the documents of a file. */
export interface AliasBudget {
  left: number;
}

export interface BuildOptions {
  readonly aliases: AliasBudget;
  /** Filled in when given. An alias then shares its anchor's value, and so its positions. */
  readonly positions?: Positions;
  /** From an offset of the events to one for `positions`. */
  readonly place: (offset: number) => number;
}

interface Anchor {
  readonly value: JsonValue;
  readonly offset: number;
  readonly size: number;
  readonly height: number;
}

const TAG_TYPES: Readonly<Record<string, string>> = { int: 'number', float: 'number', bool: 'boolean', null: 'object' };

/** Turns one document's events into the JSON that kubectl makes of it. */
export function buildValue(text: string, events: readonly Event[], options: BuildOptions): JsonValue {
  return new Builder(text, events, options).document();
}

class Builder {
  readonly #text: string;
  readonly #events: readonly Event[];
  readonly #options: BuildOptions;
  /** Undefined while the anchor's own value is being read. */
  readonly #anchors = new Map<string, Anchor | undefined>();
  #next = 1;
  #size = 0;
  #deepest = 0;
  /** Where the value that was read last is written. */
  #offset = 0;

  constructor(text: string, events: readonly Event[], options: BuildOptions) {
    this.#text = text;
    this.#events = events;
    this.#options = options;
  }

  document(): JsonValue {
    const value = this.#value(0);
    const { positions, place } = this.#options;
    if (positions) positions.start = place(this.#offset);
    if (this.#events.length > this.#next + 1) {
      this.#next += 2;
      this.#node(0);
      throw new SyntaxFault(this.#offset, 'a document must begin after a line that holds only "---"');
    }
    return value;
  }

  #value(depth: number): JsonValue {
    const value = this.#node(depth);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      throw new SyntaxFault(this.#offset, 'infinity and not-a-number have no form in JSON; quote the value');
    }
    return value;
  }

  #node(depth: number): JsonValue {
    const event = this.#events[this.#next];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    this.#next++;
    const name = event.anchorStart < 0 ? undefined : this.#text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(name ?? '', event.anchorStart - 1, depth);

    if (name !== undefined) this.#anchors.set(name, undefined);
    const sizeBefore = this.#size++;
    const deepestBefore = this.#deepest;
    this.#deepest = depth;
    let value: JsonValue;
    if (event.type === EVENT_ID.SCALAR) {
      const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
      if (event.valueStart >= 0) this.#offset = event.valueStart - Number(quoted);
      value = this.#scalar(event);
    } else {
      if (++this.#deepest > MAX_DEPTH) throw new SyntaxFault(event.start, TOO_DEEP);
      value = event.type === EVENT_ID.MAPPING ? this.#mapping(depth + 1) : this.#sequence(depth + 1);
      this.#offset = event.start;
    }
    if (name !== undefined) {
      const height = this.#deepest - depth;
      this.#anchors.set(name, { value, offset: this.#offset, size: this.#size - sizeBefore, height });
    }
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  #alias(name: string, at: number, depth: number): JsonValue {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const why = this.#anchors.has(name) ? 'is inside its own anchor' : 'has no anchor before it in this document';
      throw new SyntaxFault(at, `this alias ${why}; quote a value that starts with "*"`);
    }
    this.#size += anchor.size;
    this.#deepest = Math.max(this.#deepest, depth + anchor.height);
    if (this.#deepest > MAX_DEPTH) throw new SyntaxFault(at, TOO_DEEP);
    if ((this.#options.aliases.left -= anchor.size) < 0) throw new SyntaxFault(at, 'aliases expand to too many values');
    this.#offset = anchor.offset;
    return this.#options.positions || typeof anchor.value !== 'object' ? anchor.value : structuredClone(anchor.value);
  }

  #scalar(event: ScalarEvent): Scalar {
    const text = scalarText(this.#text, event);
    if (event.tagStart < 0) return event.style === SCALAR_STYLE.PLAIN ? resolvePlain(text) : text;
    const tag = /^!(?:!|<tag:yaml.org,2002:)(int|float|bool|null|binary)>?$/.exec(
      this.#text.slice(event.tagStart, event.tagEnd),
    )?.[1];
    if (tag === undefined) return text;
    if (tag === 'binary') return Buffer.from(text, 'base64').toString();
    const value = resolvePlain(text);
    if (typeof value === TAG_TYPES[tag] && (tag !== 'int' || Number.isInteger(value))) return value;
    throw new SyntaxFault(event.tagStart, 'the value does not fit its tag');
  }

  #closes(): boolean {
    const closes = (this.#events[this.#next]?.type ?? EVENT_ID.POP) === EVENT_ID.POP;
    if (closes) this.#next++;
    return closes;
  }

  #sequence(depth: number): JsonValue[] {
    const items: JsonValue[] = [];
    while (!this.#closes()) {
      items.push(this.#value(depth));
      this.#options.positions?.set(items, items.length - 1, this.#options.place(this.#offset));
    }
    return items;
  }

  #mapping(depth: number): JsonObject {
    const mapping: JsonObject = {};
    const repeats = depth === 1 ? new Map<string, number>() : undefined;
    while (!this.#closes()) {
      const event = this.#events[this.#next];
      const key = this.#node(depth);
      const at = this.#offset;
      if (typeof key === 'object') throw new SyntaxFault(at, 'a key must be text or a number');
      if (key === '<<' && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        this.#merge(mapping, at, depth);
      } else {
        if (repeats && Object.hasOwn(mapping, keyText(key))) repeats.set(keyText(key), at);
        setEntry(mapping, keyText(key), this.#value(depth));
        this.#options.positions?.set(mapping, keyText(key), this.#options.place(at));
      }
    }
    // The last of a repeated key counts, so the first object would be lost without a word.
    if (repeats?.has('kind') && repeats.size > 1)
      throw new SyntaxFault(Math.min(...repeats.values()), 'a second object starts here, with no "---" before it');
    return mapping;
  }

  /** Unlike YAML's own rule, kubectl lets a merge replace the keys that are written before it. */
  #merge(mapping: JsonObject, at: number, depth: number): void {
    const { positions } = this.#options;
    const isList = this.#events[this.#next]?.type === EVENT_ID.SEQUENCE;
    const value = this.#value(depth);
    for (const source of isList && Array.isArray(value) ? value.toReversed() : [value]) {
      if (!isObject(source)) throw new SyntaxFault(at, '"<<" takes a mapping, or a list of mappings');
      for (const [key, entry] of Object.entries(source)) {
        setEntry(mapping, key, entry);
        positions?.set(mapping, key, positions.get(source, key));
      }
    }
  }
}

/** js-yaml drops the blank lines that follow an escaped line break; each stands for a line feed. */
function scalarText(text: string, event: ScalarEvent): string {
  if (event.fast || event.style !== SCALAR_STYLE.DOUBLE_QUOTED) return getScalarValue(text, event);
  const written = text
    .slice(event.valueStart, event.valueEnd)
    .replace(/\\(?:\n((?:[ \t]*\n)+)|.)/g, (escape, blanks?: string) =>
      blanks ? `${blanks.replace(/.*\n/g, '\\n')}\\\n` : escape,
    );
  return getScalarValue(written, { ...event, valueStart: 0, valueEnd: written.length });
}
