import type { ClientRequest, OutgoingHttpHeaders, RequestOptions } from 'node:http';
import { BINARY_NAME, VERSION } from '../../shared/plugin.ts';
import { abortable, Scope } from './abort.ts';
import { pathPrefix, urlAuthorization } from './address.ts';
import { Connections, incomingOf } from './connections.ts';
import { isSocks, type Route } from './dialer.ts';
import type { Incoming, Outgoing } from './message.ts';
import { readBody } from './body.ts';
import type { Host, Query } from '../client.ts';
import type { Credential } from '../auth/credentials.ts';
import { describeRoute, NetworkError, unreachable, type Reply } from './failures.ts';
import type { Headers } from '../auth/impersonation.ts';

/** For the connection, the proxy's tunnel and TLS together. */
const CONNECT_LIMIT = 15_000;
/** Above the 34 seconds that the API server allows a write, admission included. */
const SILENCE_LIMIT = 35_000;
/** Less than this within that time counts as silence, or an answer that trickles would never end. */
const SIGN_OF_LIFE = 32 * 1024;

export interface WireSettings {
  readonly server: URL;
  readonly proxy: URL | undefined;
  readonly headers: Headers;
  readonly compress: boolean;
  /** For a whole request. It takes the place of the built-in limits. */
  readonly timeout: number | undefined;
  readonly logRequests: boolean;
}

export interface Call<T> {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Query | URLSearchParams;
  readonly accept?: string;
  /** Not a string, with which Node would encode the headers as UTF-8 a second time. */
  readonly body?: Buffer;
  readonly contentType?: string;
  /** The answer comes bit by bit, so it is not compressed. */
  readonly streamed?: boolean;
  /** Starts a request that changes protocol, and calls `opened` once it has. */
  readonly upgrade?: (
    options: RequestOptions,
    opened: (value: T) => void,
    failed: (error: Error) => void,
  ) => ClientRequest;
  /** Takes a successful response. The time limits end when it returns. */
  readonly read: (response: Incoming, onData: (size: number) => void) => T | Promise<T>;
}

export type Outcome<T> = { readonly value: T } | { readonly refused: Reply };

/** Sends one request once, within its time limits. */
export class Wire {
  readonly route: Route;
  requestCount = 0;
  readonly #settings: WireSettings;
  readonly #host: Host;
  readonly #warnings = new Set<string>();
  /** By credential, since a connection keeps the certificate that it was opened with. */
  readonly #connections = new Map<Credential, Connections>();

  constructor(settings: WireSettings, host: Host) {
    const { server, proxy } = settings;
    this.route = { server, proxy, forwarded: server.protocol === 'http:' && proxy !== undefined && !isSocks(proxy) };
    this.#settings = settings;
    this.#host = host;
  }

  async send<T>(call: Call<T>, credential: Credential, signal: AbortSignal): Promise<Outcome<T>> {
    signal.throwIfAborted();
    const scope = new Scope(signal);
    const { timeout, logRequests } = this.#settings;
    const connections = this.#connectionsFor(credential);
    let timer: NodeJS.Timeout | undefined;
    let isOver = false;
    const allow = (limit: number): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        connections.distrust();
        scope.abort(
          new NetworkError(`the cluster at ${describeRoute(this.route)} did not answer within ${limit / 1000}s`),
        );
      }, limit);
    };
    const alive = (): void => {
      if (!timeout && !isOver) allow(SILENCE_LIMIT);
    };
    let received = 0;
    const onData = (size: number): void => {
      if ((received += size) < SIGN_OF_LIFE) return;
      received = 0;
      alive();
    };
    const started = Date.now();
    // Not the scope, since a streamed answer outlives this call.
    const failed = new AbortController();
    const outgoing: Outgoing = {
      method: call.method,
      path: this.#pathOf(call),
      headers: this.#headersOf(call, credential),
      body: call.body,
      signal: failed.signal,
      onConnected: alive,
    };
    let result = 'failed';
    this.requestCount++;
    allow(timeout ?? CONNECT_LIMIT);

    try {
      const answer = call.upgrade ? upgrade(call.upgrade, connections, outgoing) : connections.send(outgoing);
      const response = await abortable<Incoming | { value: T }>(answer, scope.signal);
      result = 'value' in response ? '101' : String(response.code);
      if ('value' in response) return response;
      alive();
      // A webhook's warning may repeat any value of the object that was tried.
      if (!outgoing.path.includes('dryRun=All')) this.#relayWarnings(response);
      return await abortable(receive(call, response, onData), scope.signal);
    } catch (error) {
      failed.abort();
      scope.signal.throwIfAborted();
      throw unreachable(error, this.route);
    } finally {
      scope.release();
      isOver = true;
      clearTimeout(timer);
      const took = Date.now() - started;
      if (logRequests) this.#host.status.notice(`${call.method} ${pathWithQuery(call)} ${result} in ${took} ms`);
    }
  }

  close(): void {
    for (const connections of this.#connections.values()) connections.close();
  }

  /** Each once, as kubectl prints them. */
  #relayWarnings({ headers }: Incoming): void {
    if (!headers.warning) return;
    for (const [, quoted = ''] of headers.warning.matchAll(/(?:^|, *)299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      const text = Buffer.from(quoted.replace(/\\(.)/g, '$1'), 'latin1').toString();
      if (!this.#warnings.has(text)) this.#host.status.notice(`Warning: ${text}`);
      this.#warnings.add(text);
    }
  }

  #isForwarded<T>(call: Call<T>): boolean {
    return this.route.forwarded && !call.upgrade;
  }

  #pathOf<T>(call: Call<T>): string {
    const { server } = this.#settings;
    return `${this.#isForwarded(call) ? server.origin : ''}${pathPrefix(server)}${pathWithQuery(call)}`;
  }

  #headersOf<T>(call: Call<T>, credential: Credential): OutgoingHttpHeaders {
    const { proxy, headers, compress } = this.#settings;
    const proxyAuthorization = this.#isForwarded(call) && proxy && urlAuthorization(proxy);
    return {
      'User-Agent': `${BINARY_NAME}/${VERSION} (${process.platform}/${process.arch})`,
      Accept: call.accept ?? 'application/json, */*',
      ...(compress && !call.streamed && { 'Accept-Encoding': 'gzip' }),
      ...(call.body !== undefined && { 'Content-Type': call.contentType ?? 'application/json' }),
      ...(credential.authorization && { Authorization: credential.authorization }),
      ...(proxyAuthorization && { 'Proxy-Authorization': proxyAuthorization }),
      ...headers,
    };
  }

  #connectionsFor(credential: Credential): Connections {
    const known = this.#connections.get(credential);
    const connections = known ?? new Connections(this.route, credential.tls, this.#host.env);
    this.#connections.set(credential, connections);
    return connections;
  }
}

/** Ends with the new protocol's value, or with the server's ordinary answer. */
function upgrade<T>(
  start: NonNullable<Call<T>['upgrade']>,
  connections: Connections,
  outgoing: Outgoing,
): Promise<Incoming | { value: T }> {
  return new Promise((resolve, reject) => {
    const request = start(connections.upgradeOptions(outgoing), (value) => resolve({ value }), reject);
    request.on('socket', outgoing.onConnected).on('error', reject);
    request.on('response', (response) => resolve(incomingOf(response)));
    outgoing.signal.addEventListener('abort', () => request.destroy());
  });
}

async function receive<T>(call: Call<T>, response: Incoming, onData: (size: number) => void): Promise<Outcome<T>> {
  const { code, headers } = response;
  if (code >= 200 && code < 300) return { value: await call.read(response, onData) };
  return { refused: { code, headers, body: (await readBody(response, onData)).toString() } };
}

function pathWithQuery({ path, query = {} }: Pick<Call<unknown>, 'path' | 'query'>): string {
  const pairs = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const text = new URLSearchParams(pairs.filter((pair): pair is [string, string] => pair[1] !== undefined)).toString();
  return text ? `${path}?${text}` : path;
}
