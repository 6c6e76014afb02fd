const DECIMAL_SUFFIXES: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};

/** The size of a quantity such as `1.5Gi` or `100m`; NaN for other text. */
export function quantityValue(quantity: string): number {
  const [, digits, suffix = ''] = /^([-+]?[\d.]*)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/.exec(quantity.trim()) ?? [];
  if (digits === undefined) return NaN;
  if (!/\d/.test(digits)) return 0;
  if (suffix.endsWith('i')) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(suffix.charAt(0)) + 1);
  return Number(suffix.length === 1 ? `${digits}e${DECIMAL_SUFFIXES[suffix]}` : digits + suffix);
}

/** As a quantity, to two or three digits: `64Mi`, `1.5Gi`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'][power]}`;
}
