import type { SyntaxFault } from './fault.ts';
import type { JsonValue } from './json-value.ts';

/** A part of a file's text; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface ParsedDocument extends Span {
  readonly format: 'json' | 'yaml';
  readonly value: JsonValue;
  /** For a List whose items can each be parsed alone, their text. In YAML it includes the dash. */
  readonly items?: readonly Span[];
}

export type Document = ParsedDocument | (Span & { readonly fault: SyntaxFault });
