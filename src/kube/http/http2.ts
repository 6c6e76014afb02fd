import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import type { Incoming, Outgoing } from './message.ts';

/** What may be on its way at once. With the protocol's own 64 KiB, a list would crawl from a distant server. */
const STREAM_WINDOW = 8 * 2 ** 20;
const SESSION_WINDOW = 2 ** 30;
/** In MiB. Node refuses new streams past it, and the windows bound it already. */
const SESSION_MEMORY = 1024;

/** The bundle loads Node's module at its first use, which this is. */
export function loadHttp2(): unknown {
  return constants;
}

export function startSession(server: URL, socket: Socket): ClientHttp2Session {
  const session = connect(server.origin, {
    createConnection: () => socket,
    maxSessionMemory: SESSION_MEMORY,
    settings: { enablePush: false, initialWindowSize: STREAM_WINDOW },
  });
  session.setLocalWindowSize(SESSION_WINDOW);
  // Each of its streams gets the error too.
  return session.on('error', () => undefined);
}

export function sendInSession(session: ClientHttp2Session, server: URL, outgoing: Outgoing): Promise<Incoming> {
  const { method, path, headers, body, signal } = outgoing;
  return new Promise((resolve, reject) => {
    const head = { ':method': method, ':authority': server.host, ':path': path, ...headers };
    const stream = session.request(head, { endStream: body === undefined, signal });
    if (body) stream.end(body);
    outgoing.onConnected();
    const onClose = (): void => reject(cutShort());
    stream.on('error', (error: Error) => reject(error.cause ?? error)).on('close', onClose);
    stream.on('response', (answer) => {
      stream.off('close', onClose);
      resolve({ code: answer[':status'] ?? 0, headers: answer, body: bodyOf(stream) });
    });
  });
}

/** Whether the request is sure to have had no effect. */
export function wasTurnedAway(error: unknown): boolean {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ERR_HTTP2_STREAM_ERROR') return message.includes('NGHTTP2_REFUSED_STREAM');
  return code === 'ERR_HTTP2_GOAWAY_SESSION' || code === 'ERR_HTTP2_INVALID_SESSION';
}

/** Node ends a stream whose connection was lost as if it were whole. Only its code tells. */
function bodyOf(stream: ClientHttp2Stream): Readable {
  const body = new Readable({ read: () => stream.resume() });
  stream.on('data', (chunk: Buffer) => body.push(chunk) || stream.pause());
  stream.on('close', () => {
    if (stream.readableEnded && !stream.rstCode) body.push(null);
    else body.destroy(cutShort());
  });
  // A reader learns of an error as it reads, and there may be none left by then.
  body.on('error', () => undefined);
  return body.on('close', () => stream.close(constants.NGHTTP2_CANCEL));
}

function cutShort(): Error {
  return Object.assign(new Error('the stream was cut'), { code: 'ECONNRESET' });
}
