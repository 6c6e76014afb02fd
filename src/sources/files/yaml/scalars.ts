/** Scalars as kubectl reads them: YAML 1.1's booleans and Go's numbers, with no dates and no base 60. */

export type Scalar = string | number | boolean | null;

const spellings = (value: Scalar, words: string): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(null, ' ~ null Null NULL'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);
const LONGEST_WORD = 5;

const STARTS_OF_NUMBERS = '+-.0123456789';
const PREFIXED_INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

export function resolvePlain(text: string): Scalar {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  return STARTS_OF_NUMBERS.includes(text.charAt(0)) ? (parseNumber(text) ?? text) : text;
}

function parseNumber(text: string): number | undefined {
  if (text.startsWith('.') && /(?<!\d)_|_(?!\d)/.test(text)) return undefined;
  const bare = text.replaceAll('_', '').replace(/^0b([-+])(?=[01]+$)/, '$10b');
  const [, sign, digits] = PREFIXED_INTEGER.exec(bare) ?? [];
  if (digits !== undefined) {
    const size = Number(digits.replace(/^0(?=\d)/, '0o'));
    if (size <= 2 ** (sign ? 63 : 64)) return sign === '-' ? 0 - size : size;
  }
  const value = DECIMAL.test(bare) ? Number(bare) : NaN;
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** The key that a scalar becomes in JSON. kubectl writes a fraction with the precision of 32 bits. */
export function keyText(key: string | number | boolean): string {
  if (typeof key !== 'number' || Number.isInteger(key)) return String(key);
  if (!Number.isFinite(key)) return Number.isNaN(key) ? '.nan' : key > 0 ? '.inf' : '-.inf';
  const rounded = Math.fround(key);
  let digits = 1;
  while (Math.fround(Number(rounded.toPrecision(digits))) !== rounded) digits++;
  return String(Number(rounded.toPrecision(digits)));
}
