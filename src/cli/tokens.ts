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
  const queue = [...args];
  const words: string[] = [];
  const flags: FlagToken[] = [];
  const takesValue = (name: string): boolean => Object.hasOwn(known, name) && known[name]?.type !== 'boolean';
  const add = (name: string, typed: string, attached: string | undefined): void => {
    flags.push({ name, typed, value: attached ?? (takesValue(name) ? queue.shift() : undefined) });
  };

  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    if (arg === '--') words.push(...queue.splice(0));
    else if (!/^-./s.test(arg)) words.push(arg);
    else if (arg.startsWith('--')) {
      const [name = '', ...value] = arg.slice(2).split('=');
      add(name, `--${name}`, value.length > 0 ? value.join('=') : undefined);
    } else {
      const [letter, rest] = [arg.charAt(1), arg.slice(2)];
      const name = Object.keys(known).find((each) => known[each]?.alias === letter) ?? letter;
      const isValue = rest.startsWith('=') || (rest !== '' && takesValue(name));
      if (rest !== '' && !isValue) queue.unshift(`-${rest}`);
      add(name, `-${letter}`, isValue ? rest.replace(/^=/, '') : undefined);
    }
  }
  return { words, flags };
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
