import { EventEmitter } from 'node:events';
import { isIP } from 'node:net';
import { Readable } from 'node:stream';
import { HEALTHY_POD, LAST_WORDS, LOG, NODE_STATISTICS, OBJECTS } from './objects.ts';

const OBJECT_PATH = /\/v1(?:\/namespaces\/[^/]+(?=\/))?\/([a-z]+)(?:\/([^/]+))?$/;

/** For Node's own modules, which a snapshot cannot hold once they are used. Just enough of an API server is behind them. */
export const STAND_INS: Readonly<Record<string, object>> = {
  'node:net': { isIP, connect: () => socketThat('connect') },
  'node:tls': { createSecureContext: () => ({}), connect: () => socketThat('secureConnect') },
  'node:http': { STATUS_CODES: {} },
  'node:http2': {
    constants: {},
    connect: () => Object.assign(new EventEmitter(), { request, setLocalWindowSize: () => undefined }),
  },
};

function socketThat(event: string): EventEmitter {
  const socket = Object.assign(new EventEmitter(), { alpnProtocol: 'h2' });
  setImmediate(() => socket.emit(event));
  return socket;
}

function request(head: { ':path': string }): Readable {
  const found = answer(head[':path'].replace(/\?.*/, ''));
  const stream = Readable.from([Buffer.from(typeof found === 'string' ? found : JSON.stringify(found ?? {}))]);
  setImmediate(() => stream.emit('response', { ':status': found ? 200 : 404 }));
  return Object.assign(stream, { close: () => undefined });
}

function answer(path: string): object | string | undefined {
  if (path.endsWith('/log')) return path.includes(HEALTHY_POD.metadata.name) ? LOG : LOG + LAST_WORDS;
  if (path.endsWith('/stats/summary')) return NODE_STATISTICS;
  const [, resource, name] = OBJECT_PATH.exec(path) ?? [];
  if (!resource) return undefined;
  const items = OBJECTS.filter(({ kind }) => `${kind.toLowerCase()}s` === resource);
  return name ? items.find(({ metadata }) => metadata.name === name) : { metadata: {}, items };
}
