import type { FieldPath, Location } from '../../../declared/field.ts';
import type { ParsedDocument, Span } from './document.ts';
import { orFault, SyntaxFault } from './fault.ts';
import type { JsonValue } from './json-value.ts';
import { MAX_SHOWN_LINE_LENGTH } from './limits.ts';
import { Positions } from './positions.ts';
import { parseYaml } from '../yaml/parse.ts';

/** A file's text, asked for places and lines. Nothing is worked out until it is asked for. */
export class SourceFile {
  readonly name: string;
  readonly text: string;
  readonly #hidden: Span[] = [];
  #lineStarts: number[] | undefined;
  /** Questions come object by object, so one parse is kept. */
  #parsed: { span: Span; value: JsonValue; positions: Positions } | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
  }

  /** No line that this text touches is ever shown. */
  hide({ start, end }: Span): void {
    this.#hidden.push({ start, end });
  }

  locationAt(offset: number): Location {
    const starts = this.#lines();
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { file: this.name, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  /** Parses `span` again, this time noting where everything is. */
  locate(span: Span, format: ParsedDocument['format'], path: FieldPath): Location {
    if (this.#parsed?.span !== span) {
      const positions = new Positions();
      const options = { offset: span.start, aliases: { left: Infinity }, positions, json: format === 'json' };
      const value = orFault(() => parseYaml(this.text.slice(span.start, span.end), options));
      if (value instanceof SyntaxFault) return this.locationAt(span.start);
      this.#parsed = { span, value, positions };
    }
    return this.locationAt(this.#parsed.positions.find(this.#parsed.value, path));
  }

  line(line: number): string | undefined {
    const start = this.#lines()[line - 1];
    if (start === undefined) return undefined;
    const end = (this.#lines()[line] ?? this.text.length + 1) - 1;
    if (end - start > MAX_SHOWN_LINE_LENGTH) return undefined;
    return this.#hidden.some((span) => span.start < end && start < span.end) ? undefined : this.text.slice(start, end);
  }

  #lines(): readonly number[] {
    if (!this.#lineStarts) {
      this.#lineStarts = [0];
      for (let at = 0; (at = this.text.indexOf('\n', at) + 1) > 0;) this.#lineStarts.push(at);
    }
    return this.#lineStarts;
  }
}
