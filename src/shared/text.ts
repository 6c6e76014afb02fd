import { distance } from 'fastest-levenshtein';

/** Unicode's classes Cc, Zl, Zp and Bidi_Control. To name them would load their tables in every run. */
// oxlint-disable-next-line no-control-regex
const UNPRINTABLE = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const NAMED_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out every character that a terminal would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => NAMED_ESCAPES[character] ?? unicodeEscape(character));
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** One shell word that stands for `text`, on one line and safe to paste. */
export function shellQuote(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  if (printable(text) === text) return `'${text.replaceAll("'", `'\\''`)}'`;
  const bytes = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return `$'${text.replace(/['\\]/g, '\\$&').replace(UNPRINTABLE, bytes)}'`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listOf(words: readonly string[], most = 3): string {
  if (words.length > most + 1) return `${words.slice(0, most).join(', ')} and ${words.length - most} more`;
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} and ${words.at(-1)}`;
}

/** The candidates that `word` is a likely slip for: all of those at the least distance. */
export function nearMisses(word: string, candidates: Iterable<string>): string[] {
  const allowed = word.length < 4 ? 0 : word.length < 7 ? 1 : 2;
  const scored = [...candidates]
    .filter((text) => Math.abs(text.length - word.length) <= allowed)
    .map((text) => ({ text, cost: distance(word.toLowerCase(), text.toLowerCase()) }));
  const least = scored.reduce((best, { cost }) => Math.min(best, cost), allowed);
  return scored.filter(({ cost }) => cost === least).map(({ text }) => text);
}

export function octal(mode: number): string {
  return `0${mode.toString(8).padStart(3, '0')}`;
}

/** Near misses, or else the names that differ by a whole part at either end, as a chart's suffix or a hash makes them. */
export function lookalikes(name: string, candidates: readonly string[]): string[] {
  const others = candidates.filter((other) => other !== name);
  const adds = (long: string, short: string): boolean => long.startsWith(`${short}-`) || long.endsWith(`-${short}`);
  const near = nearMisses(name, others);
  return near.length > 0 ? near : others.filter((other) => adds(other, name) || adds(name, other));
}

/** The end of a message about a name that was not found. Empty where none of the candidates is like it. */
export function didYouMean(name: string, candidates: readonly string[]): string {
  const [first, ...others] = lookalikes(name, candidates);
  if (first === undefined) return '';
  return `; did you mean ${first}${others.length > 0 ? `, or ${plural(others.length, 'other')} like it` : ''}?`;
}
