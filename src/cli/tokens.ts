import type { Flags } from './commands.ts';

export interface FlagToken {
  /** Its long name, or the letter or word as typed if it is not known. */
  readonly name: string;
  readonly typed: string;
  readonly known: boolean;
  readonly value?: string;
}

export interface Tokens {
  readonly words: readonly string[];
  readonly flags: readonly FlagToken[];
}

/** Splits arguments as kubectl does and yargs does not: `-ojson`, `-Anprod`, and values that start with a dash. */
export function tokenize(args: readonly string[], known: Flags): Tokens {
  const queue = [...args];
  const words: string[] = [];
  const flags: FlagToken[] = [];
  const takesValue = (name: string): boolean => Object.hasOwn(known, name) && known[name]?.type !== 'boolean';
  const add = (name: string, typed: string, attached: string | undefined): void => {
    flags.push({
      name,
      typed,
      known: Object.hasOwn(known, name),
      value: attached ?? (takesValue(name) ? queue.shift() : undefined),
    });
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
