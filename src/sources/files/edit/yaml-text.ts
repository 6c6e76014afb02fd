import { isRecord } from '../../../shared/json.ts';
import { octal, printable, unicodeEscape } from '../../../shared/text.ts';

/** YAML libraries write neither comments nor the octal of YAML 1.1, which is what kubectl reads. */

export interface Layout {
  /** What a nested mapping is indented by, and what a list is. */
  readonly step: string;
  readonly listStep: string;
  readonly commentsOn?: (value: unknown, indent: string) => string[];
}

const PLAIN = /^[a-z/$][\w./$-]*(:[\w.-]+)?$/i;
const KEYWORD = /^(y|n|yes|no|on|off|true|false|null)$/i;
const SCRIPT = /^[!-~][ -~]*\n([ -~]+\n)+$/;
const NOT_YAML = /[\ufeff\ufffe\uffff]|\p{Cs}/gu;

export function mappingLines(value: object, indent: string, layout: Layout): string[] {
  return Object.entries(value).flatMap(([key, field]) =>
    field === undefined ? [] : valueLines(`${indent}${scalarText('', key)}:`, key, field, indent, layout),
  );
}

export function itemLines(value: unknown, indent: string, layout: Layout): string[] {
  const [first, ...rest] = isRecord(value) ? mappingLines(value, `${indent}  `, layout) : [];
  if (first === undefined) return valueLines(`${indent}-`, '', value, indent, { ...layout, listStep: '  ' });
  return [...(layout.commentsOn?.(value, indent) ?? []), `${indent}- ${first.trimStart()}`, ...rest];
}

function valueLines(lead: string, key: string, value: unknown, indent: string, layout: Layout): string[] {
  const inner = indent + layout.step;
  if (Array.isArray(value) && value.length > 0)
    return [lead, ...value.flatMap((each) => itemLines(each, indent + layout.listStep, layout))];
  const fields = isRecord(value) ? mappingLines(value, inner, layout) : [];
  if (fields.length > 0) return [lead, ...(layout.commentsOn?.(value, inner) ?? []), ...fields];
  if (typeof value !== 'string' || !SCRIPT.test(value)) return [`${lead} ${scalarText(key, value)}`];
  return [`${lead} |`, ...value.split('\n').flatMap((line) => (line ? inner + line : []))];
}

/** On one line, in brackets. */
export function flowText(key: string, value: unknown): string {
  if (Array.isArray(value)) return `[${value.map((item) => flowText('', item)).join(', ')}]`;
  if (!isRecord(value)) return scalarText(key, value);
  const entries = Object.entries(value).map(([name, field]) => `${scalarText('', name)}: ${flowText(name, field)}`);
  return `{${entries.join(', ')}}`;
}

export function scalarText(key: string, value: unknown): string {
  if (typeof value === 'number' && ['mode', 'defaultMode'].includes(key)) return octal(value);
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  return harmless(JSON.stringify(value));
}

export function harmless(text: string): string {
  return printable(text).replace(NOT_YAML, unicodeEscape);
}
