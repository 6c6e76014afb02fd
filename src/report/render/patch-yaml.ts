import { isModeKey } from '../../remedies/files.ts';
import type { Patch } from '../../fix/patch.ts';
import { isRecord } from '../../shared/json.ts';
import { octal, printable, unicodeEscape } from '../../shared/text.ts';
import { wrap } from './text.ts';

/** YAML libraries write neither comments nor the octal of YAML 1.1, which is what kubectl reads. */

const INDENT = '  ';
const PLAIN = /^[a-z/$][\w./$-]*(:[\w.-]+)?$/i;
const KEYWORD = /^(y|n|yes|no|on|off|true|false|null)$/i;
const SCRIPT = /^[!-~][ -~]*\n([ -~]+\n)+$/;
const NOT_YAML = /[\ufeff\ufffe\uffff]|\p{Cs}/gu;

export function patchYaml({ body, comments }: Patch, heading: string, width: number): string {
  const commentsOn = (value: unknown, indent: string): string[] =>
    (comments.get(value) ?? []).flatMap((text) => comment(text, indent, width));

  const node = (lead: string, key: string, value: unknown, indent: string): string[] => {
    const inner = indent + INDENT;
    if (Array.isArray(value) && value.length > 0) return [lead, ...value.flatMap((each) => item(each, inner))];
    const fields = isRecord(value) ? map(value, inner) : [];
    if (fields.length > 0) return [lead, ...commentsOn(value, inner), ...fields];
    if (typeof value !== 'string' || !SCRIPT.test(value)) return [`${lead} ${scalar(key, value)}`];
    return [`${lead} |`, ...value.split('\n').flatMap((line) => (line ? inner + line : []))];
  };
  const map = (value: object, indent: string): string[] =>
    Object.entries(value).flatMap(([key, field]) =>
      field === undefined ? [] : node(`${indent}${scalar('', key)}:`, key, field, indent),
    );
  const item = (value: unknown, indent: string): string[] => {
    const [first, ...rest] = isRecord(value) ? map(value, indent + INDENT) : [];
    if (first === undefined) return node(`${indent}-`, '', value, indent);
    return [...commentsOn(value, indent), `${indent}- ${first.trimStart()}`, ...rest];
  };
  return [...comment(heading, '', width), ...map(body, ''), ''].join('\n');
}

function scalar(key: string, value: unknown): string {
  if (typeof value === 'number' && isModeKey(key)) return octal(value);
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  return harmless(JSON.stringify(value));
}

function comment(text: string, indent: string, width: number): string[] {
  const prefix = `${indent}# `;
  return wrap(harmless(text), width - prefix.length).map((line) => prefix + line);
}

function harmless(text: string): string {
  return printable(text).replace(NOT_YAML, unicodeEscape);
}
