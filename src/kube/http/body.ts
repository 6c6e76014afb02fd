import { finished } from 'node:stream/promises';
import { gunzipSync } from 'node:zlib';
import { UserError } from '../../shared/errors.ts';
import type { Incoming } from './message.ts';

/** Below the longest string that V8 can hold. */
const BODY_LIMIT = 500 * 2 ** 20;
const SMALLEST_CHUNK = 1024;

/** The whole body, decompressed. `onData` is told the size of each piece. */
export async function readBody(response: Incoming, onData: (size: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  response.body.on('data', (chunk: Buffer) => {
    onData(chunk.length);
    size += chunk.length;
    if (size <= BODY_LIMIT) chunks.push(chunk);
    else response.body.destroy(new UserError('the server sent an answer of more than 500 MiB'));
  });
  await finished(response.body);
  const body = Buffer.concat(chunks, size);
  if (response.headers['content-encoding'] !== 'gzip' || size < 4) return body;
  // A gzip stream ends with its inflated size. One chunk of that size spares a copy.
  const chunkSize = Math.min(body.readUInt32LE(size - 4), BODY_LIMIT) + SMALLEST_CHUNK;
  return gunzipSync(body, { chunkSize, maxOutputLength: BODY_LIMIT });
}
