import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { HEALTHY_POD, LAST_WORDS, LOG, NODE_STATISTICS, OBJECTS } from './objects.ts';

const OBJECT_PATH = /\/v1(?:\/namespaces\/[^/]+(?=\/))?\/([a-z]+)(?:\/([^/]+))?$/;

/** Stands in for `node:http`, which a snapshot cannot hold, with just enough of an API server behind it. */
export const HTTP_STAND_IN = {
  Agent: Object,
  STATUS_CODES: {},
  request({ path }: { path: string }, onResponse: (response: Readable) => void): EventEmitter {
    const found = answer(path.replace(/\?.*/, ''));
    const body = Readable.from([Buffer.from(typeof found === 'string' ? found : JSON.stringify(found ?? {}))]);
    const response = Object.assign(body, { statusCode: found ? 200 : 404, headers: {} });
    return Object.assign(new EventEmitter(), { end: () => onResponse(response) });
  },
};

function answer(path: string): object | string | undefined {
  if (path.endsWith('/log')) return path.includes(HEALTHY_POD.metadata.name) ? LOG : LOG + LAST_WORDS;
  if (path.endsWith('/stats/summary')) return NODE_STATISTICS;
  const [, resource, name] = OBJECT_PATH.exec(path) ?? [];
  if (!resource) return undefined;
  const items = OBJECTS.filter(({ kind }) => `${kind.toLowerCase()}s` === resource);
  return name ? items.find(({ metadata }) => metadata.name === name) : { metadata: {}, items };
}
