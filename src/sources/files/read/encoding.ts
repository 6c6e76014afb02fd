/** The text of a file in UTF-8, or in UTF-16 with a byte order mark, with every line ending made a line feed. */
export function decodeText(bytes: Buffer): string {
  const mark = bytes.length < 2 ? 0 : bytes.readUInt16BE(0);
  const pairs = bytes.subarray(0, bytes.length - (bytes.length % 2));
  let text: string;
  if (mark === 0xfffe) text = pairs.toString('utf16le');
  else if (mark === 0xfeff) text = Buffer.from(pairs).swap16().toString('utf16le');
  else text = bytes.toString('utf8');
  if (text.startsWith('\ufeff')) text = text.slice(1);
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}
