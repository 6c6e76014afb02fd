import { parseArgs, type ParseArgsConfig } from 'node:util';
import type { Flags } from './commands.ts';

export interface FlagToken {
  /** Its long name, or the letter or word as typed if it is not known. */
  readonly name: string;
  readonly typed: string;
  readonly value?: string;
}

export interface Tokens {
  readonly words: readonly string[];
  readonly flags: readonly FlagToken[];
}

export type FlagValues = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

/** Splits arguments as kubectl does and yargs does not: `-ojson`, `-Anprod`, values in quotes or after a dash. */
export function tokenize(args: readonly string[], known: Flags): Tokens {
  const options: ParseArgsConfig['options'] = {};
  for (const [name, { type, alias }] of Object.entries(known))
    options[name] = { type: type === 'boolean' ? type : 'string', ...(alias && { short: alias }) };
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === 'option');
  const flags: FlagToken[] = [];
  let finished = -1;
  for (const [at, { name, rawName: typed, value, inlineValue, index }] of given.entries()) {
    if (index === finished) continue;
    // Node has no `-o=json` or `-A=false`: it takes the sign for a part of the value, or for one more letter.
    const signed = given[at + 1]?.rawName === '-=' || (inlineValue && typed.length === 2 && value.startsWith('='));
    if (signed) finished = index;
    flags.push({ name, typed, value: signed ? args[index]?.replace(/^[^=]*=/, '') : value });
  }
  return { words: positionals, flags };
}

/** As in kubectl, the last of a repeated flag counts, unless it takes a list. */
export function valuesOf(flags: readonly FlagToken[], known: Flags): FlagValues {
  const valueOf = ({ name, value }: FlagToken): FlagValues[string] => {
    if (known[name]?.type === 'boolean') return switchValue(value);
    return known[name]?.array ? flags.filter((flag) => flag.name === name).flatMap((flag) => flag.value ?? []) : value;
  };
  return Object.fromEntries(flags.map((flag) => [flag.name, valueOf(flag)]));
}

/** Undefined for a word that kubectl takes for neither true nor false. */
export function switchValue(value = 'true'): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(value)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(value) ? false : undefined;
}
