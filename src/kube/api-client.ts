import { createInterface } from 'node:readline';
import { addAbortSignal } from 'node:stream';
import { parseObject, type JsonObject } from '../shared/json.ts';
import type { ApiClient, Attached, ExecResult, ExecTarget, RequestOptions } from './client.ts';
import type { Target } from './config/target.ts';
import { readBody } from './http/body.ts';
import { isHtml, leadsToKubelet, notKubernetes, unreachable } from './http/failures.ts';
import type { Incoming } from './http/message.ts';
import type { Transport } from './http/transport.ts';
import type { Call } from './http/wire.ts';
import { readPages, type PageSource } from './paging.ts';

/** A server passes over the whole rest of a list for each page, so a very long list takes larger ones. */
function sizeOfPage(index: number): number {
  if (index < 40) return 500;
  return index < 80 ? 1000 : 2000;
}

export class HttpApiClient implements ApiClient {
  readonly context: string;
  readonly namespace: string;
  readonly #transport: Transport;

  constructor({ context, namespace }: Target, transport: Transport) {
    this.context = context;
    this.namespace = namespace;
    this.#transport = transport;
  }

  get requestCount(): number {
    return this.#transport.requestCount;
  }

  async get<T>(path: string, { query, metadataOnly, asTable, signal }: RequestOptions = {}): Promise<T> {
    const accept = asTable ? TABLE_ONLY : acceptJson(metadataOnly && 'PartialObjectMetadata');
    return this.#parse(await this.#fetch({ method: 'GET', path, query, accept }, signal), path) as T;
  }

  async text(path: string, { query, signal }: RequestOptions = {}): Promise<string> {
    return (await this.#fetch({ method: 'GET', path, query }, signal)).toString();
  }

  async list<T>(path: string, onPage: (items: T[]) => void, options: RequestOptions = {}): Promise<void> {
    const accept = acceptJson(options.metadataOnly && 'PartialObjectMetadataList');
    let pages = 0;
    const scope = this.#transport.scope(options.signal);
    const source: PageSource = {
      path,
      withoutManagedFields: options.withoutManagedFields,
      turnOf: options.turnOf,
      download: (token) => {
        const sized = { ...options.query, limit: options.query?.limit ?? String(sizeOfPage(pages++)) };
        // A token carries its own version, and the server refuses a second one.
        const query = token
          ? { ...sized, continue: token, resourceVersion: undefined, resourceVersionMatch: undefined }
          : sized;
        return this.#fetch({ method: 'GET', path, query, accept }, scope.signal);
      },
      parse: (text) => {
        scope.signal.throwIfAborted();
        const list = this.#parse(text, path);
        if (!('items' in list)) throw notKubernetes(this.#transport.route, 'something other than a list');
        return list;
      },
    };
    try {
      await readPages(source, onPage);
    } finally {
      // If `onPage` threw, a page is still on its way.
      scope.abort();
      scope.release();
    }
  }

  async *lines(path: string, { query, metadataOnly, signal }: RequestOptions): AsyncGenerator<string> {
    const accept = metadataOnly ? acceptJson('PartialObjectMetadata') : undefined;
    const read = (response: Incoming): Incoming => this.#unlessWebPage(response);
    const scope = this.#transport.scope(signal);
    try {
      const call = { method: 'GET', path, query, accept, streamed: true, read } as const;
      const response = await this.#transport.send(call, scope.signal);
      const lines = createInterface({ input: addAbortSignal(scope.signal, response.body), crlfDelay: Infinity });
      // The abort that follows an early stop is an error too, and by then the loop no longer listens.
      lines.on('error', () => undefined);
      for await (const line of lines) {
        scope.signal.throwIfAborted();
        yield line;
      }
    } catch (error) {
      if (!scope.signal.aborted) throw unreachable(error, this.#transport.route);
    } finally {
      // A reader that stops early leaves the response open.
      scope.abort();
      scope.release();
    }
  }

  async create<T>(path: string, body: unknown, { query, signal }: RequestOptions = {}): Promise<T> {
    const call = {
      method: 'POST',
      path,
      query,
      accept: acceptJson(),
      body: Buffer.from(JSON.stringify(body)),
    } as const;
    return this.#parse(await this.#fetch(call, signal), path) as T;
  }

  async tryPatch(path: string, patch: unknown): Promise<void> {
    const [contentType, body] = ['application/strategic-merge-patch+json', Buffer.from(JSON.stringify(patch))];
    await this.#fetch({ method: 'PATCH', path, query: { dryRun: 'All' }, contentType, body }, undefined);
  }

  async delete(path: string, { query, signal }: RequestOptions = {}): Promise<void> {
    await this.#fetch({ method: 'DELETE', path, query }, signal);
  }

  async exec(target: ExecTarget, command: readonly string[], signal: AbortSignal): Promise<ExecResult> {
    const { exec } = await import('./exec.ts');
    return exec(this.#transport, target, command, signal);
  }

  async attach(target: ExecTarget, signal: AbortSignal): Promise<Attached> {
    const { attach } = await import('./attach.ts');
    return attach(this.#transport, target, signal);
  }

  close(): void {
    this.#transport.close();
  }

  #fetch(call: Omit<Call<Buffer>, 'read'>, signal: AbortSignal | undefined): Promise<Buffer> {
    const read: Call<Buffer>['read'] = (response, onData) => readBody(this.#unlessWebPage(response), onData);
    return this.#transport.send({ ...call, read }, signal);
  }

  #unlessWebPage(response: Incoming): Incoming {
    if (isHtml(response.headers)) throw notKubernetes(this.#transport.route, 'a web page');
    return response;
  }

  #parse(body: Buffer | string, path: string): JsonObject {
    const value = parseObject(body.toString());
    if (!value) throw notKubernetes(this.#transport.route, 'something other than JSON');
    const isResource = /^\/apis?\//.test(path) && !leadsToKubelet(path);
    if (isResource && !['kind', 'metadata', 'items'].some((field) => field in value)) {
      throw notKubernetes(this.#transport.route, 'JSON of another kind');
    }
    return value;
  }
}

const TABLE_ONLY = 'application/json;as=Table;g=meta.k8s.io;v=v1';

function acceptJson(form?: string | false): string {
  return form ? `application/json;as=${form};g=meta.k8s.io;v=v1,application/json` : 'application/json';
}
