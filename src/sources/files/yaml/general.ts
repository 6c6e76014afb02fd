import { orFault, SyntaxFault } from '../read/fault.ts';
import type { JsonValue } from '../read/json-value.ts';
import type { Positions } from '../read/positions.ts';
import { readEvents } from './events.ts';
import { checkStrictness } from './strictness.ts';
import { buildValue, type AliasBudget } from './values.ts';

export interface ParseOptions {
  /** Of the text in its file. It is added to every position and fault. */
  readonly offset: number;
  readonly aliases: AliasBudget;
  readonly positions?: Positions;
  /** The text is known to be JSON, where kubectl is less strict. */
  readonly json?: boolean;
}

/** Reads any one YAML document as kubectl does. */
export function parseGeneralYaml(source: string, { offset, aliases, positions, json }: ParseOptions): JsonValue {
  const stream = orFault(() => readEvents(source));
  if (stream instanceof SyntaxFault) throw new SyntaxFault(offset + stream.offset, stream.message);
  const place = (at: number): number => offset + stream.originalOffset(at);
  const value = orFault(() => {
    if (!json) checkStrictness(stream.text, stream.events);
    return buildValue(stream.text, stream.events, { aliases, positions, place });
  });
  if (value instanceof SyntaxFault) throw new SyntaxFault(place(value.offset), value.message);
  return value;
}
