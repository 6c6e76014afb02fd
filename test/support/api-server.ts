import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { cli } from './cli.ts';
import { parseReport } from './report.ts';

interface Setting {
  /** Resources that are refused, as `nodes` or `list nodes`. */
  forbidden?: string[];
  /** Whatever is no object, by the end of its path. */
  texts?: Record<string, string | ((query: URLSearchParams) => string)>;
  /** The ends of the paths that never get an answer. */
  silent?: string[];
  /** The names of objects that are too new to be in a list. */
  unlisted?: string[];
  /** Answers what is no GET. */
  onWrite?: (method: string, url: URL, body: any) => [number, unknown];
}

const PATH = /^\/apis?\/(?:[\w.]+\/)?v1(?:\/namespaces\/([^/]+)(?=\/))?\/([a-z]+)(?:\/([^/]+))?$/;
const CLUSTER_SCOPED = /^(Node|Namespace|PersistentVolume|StorageClass|CSIDriver|CSINode|VolumeAttachment)$/;
const resourceOf = ({ kind }) => `${kind.toLowerCase().replace(/s$/, 'se')}s`;

function meets(object, selector: string | null) {
  return (selector?.split(',') ?? []).every((term) => {
    const [, field, negated, value] = /^([\w.]+)(!?)=(.*)$/.exec(term)!;
    return (field.split('.').reduce((inner, key) => inner?.[key], object) === value) !== Boolean(negated);
  });
}

/** A server on the loopback address that serves these objects, and records what it is asked and what it sends. */
export async function apiServer(
  given: any[],
  { forbidden = [], texts = {}, silent = [], unlisted = [], onWrite }: Setting = {},
) {
  const objects = JSON.parse(JSON.stringify(given)).map((object) => {
    const namespace = CLUSTER_SCOPED.test(object.kind) ? undefined : 'default';
    return { ...object, metadata: { namespace, uid: `uid-${object.metadata.name}`, ...object.metadata } };
  });
  const requests: string[] = [];
  const downloaded: string[] = [];

  function answer(url: URL, metadataOnly: boolean): [number, unknown] {
    const text = Object.entries(texts).find(([end]) => url.pathname.endsWith(end))?.[1];
    if (text !== undefined)
      return [forbidden.includes('texts') ? 403 : 200, typeof text === 'string' ? text : text(url.searchParams)];
    if (url.pathname === '/version') return [200, { gitVersion: 'v1.34.3' }];
    const [, namespace, resource, name] = PATH.exec(url.pathname) ?? [];
    if (!resource) return [404, { kind: 'Status' }];
    const verb = name ? 'get' : 'list';
    requests.push([verb, resource, name, metadataOnly && '(names)'].filter(Boolean).join(' '));
    if (forbidden.includes(resource) || forbidden.includes(`${verb} ${resource}`)) return [403, { kind: 'Status' }];
    if (resource === 'namespaces' && name) return [200, { metadata: { name } }];
    const items = objects.filter(
      (object) =>
        resourceOf(object) === resource &&
        (namespace ?? object.metadata.namespace) === object.metadata.namespace &&
        (name ?? object.metadata.name) === object.metadata.name &&
        (name || !unlisted.includes(object.metadata.name)) &&
        meets(object, url.searchParams.get('fieldSelector')),
    );
    if (!metadataOnly) downloaded.push(...items.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
    if (!name) return [200, { metadata: {}, items }];
    return items.length > 0 ? [200, items[0]] : [404, { kind: 'Status', details: { name } }];
  }

  const server = createServer(async (request, response) => {
    const metadataOnly = request.headers.accept?.includes('PartialObjectMetadata') ?? false;
    const url = new URL(request.url!, 'http://server');
    if (silent.some((end) => url.pathname.endsWith(end))) return;
    const isWrite = onWrite && request.method !== 'GET';
    const [code, body] = isWrite ? onWrite(request.method!, url, await json(request)) : answer(url, metadataOnly);
    response.writeHead(code, { 'content-type': 'application/json' });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const run = (...args: string[]) => cli([...args, `--server=http://127.0.0.1:${(server.address() as any).port}`]);
  return {
    requests,
    downloaded,
    run,
    report: async (...args: string[]) => parseReport(await run(...args, '--probe=never', '-o', 'json')),
  };
}
