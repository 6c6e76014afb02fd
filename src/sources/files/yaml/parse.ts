import { SyntaxFault } from '../read/fault.ts';
import type { JsonValue } from '../read/json-value.ts';
import { MAX_OBJECT_LENGTH, MIB } from '../read/limits.ts';
import { parseGeneralYaml, type ParseOptions } from './general.ts';
import { parseOutline } from './outline.ts';

export const TOO_LARGE = `one object is larger than ${MAX_OBJECT_LENGTH / MIB} MiB`;

/** Reads one document as kubectl does, or throws a SyntaxFault. */
export function parseYaml(text: string, options: ParseOptions): JsonValue {
  if (text.length > MAX_OBJECT_LENGTH) throw new SyntaxFault(options.offset, TOO_LARGE);
  const outline = options.json ? undefined : parseOutline(text, options);
  return outline === undefined ? parseGeneralYaml(text, options) : outline;
}
