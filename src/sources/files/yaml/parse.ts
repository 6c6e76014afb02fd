import { orFault, SyntaxFault } from '../read/fault.ts';
import type { JsonValue } from '../read/json-value.ts';
import { MAX_OBJECT_LENGTH, TOO_LARGE } from '../read/limits.ts';
import type { Positions } from '../read/positions.ts';
import { readEvents } from './events.ts';
import { checkStrictness } from './strictness.ts';
import { buildValue, type AliasBudget } from './values.ts';

interface ParseOptions {
  /** Of the text in its file. It is added to every position and fault. */
  readonly offset: number;
  readonly aliases: AliasBudget;
  readonly positions?: Positions;
  /** The text is known to be JSON, where kubectl is less strict. */
  readonly json?: boolean;
}

/** Reads one document as kubectl does, or throws a SyntaxFault. */
export function parseYaml(source: string, { offset, aliases, positions, json }: ParseOptions): JsonValue {
  if (source.length > MAX_OBJECT_LENGTH) throw new SyntaxFault(offset, TOO_LARGE);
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
