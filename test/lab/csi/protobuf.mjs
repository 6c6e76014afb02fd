/** As much of the protocol buffer encoding as the driver needs: strings, small numbers and messages. */

function varint(value) {
  return value < 128
    ? Buffer.of(value)
    : Buffer.concat([Buffer.of((value % 128) + 128), varint(Math.floor(value / 128))]);
}

/** The fields are given by number. */
export function encode(fields) {
  const parts = Object.entries(fields).flatMap(([number, value]) => {
    if (typeof value === 'number') return [varint(number * 8), varint(value)];
    const bytes = typeof value === 'string' ? Buffer.from(value) : encode(value);
    return [varint(number * 8 + 2), varint(bytes.length), bytes];
  });
  return Buffer.concat(parts);
}

/** The string fields of a message, by number. */
export function stringsOf(bytes) {
  const strings = {};
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] % 128) + 128 * next());
  while (at < bytes.length) {
    const [tag, value] = [next(), next()];
    if (tag % 8 !== 2) continue;
    strings[Math.floor(tag / 8)] = bytes.toString('utf8', at, at + value);
    at += value;
  }
  return strings;
}
