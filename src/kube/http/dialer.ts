import { EventEmitter, once, setMaxListeners } from 'node:events';
import { STATUS_CODES, type ClientRequest } from 'node:http';
import { connect, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import tls from 'node:tls';
import { hostOf, portOf } from './address.ts';
import { loadHttp2 } from './http2.ts';
import { secureSettings, tlsOptions, type TlsSettings } from './tls.ts';

/** Shorter than the idle limit of common load balancers. */
export const KEEP_ALIVE_PROBE = 30_000;

export interface Route {
  readonly server: URL;
  readonly proxy: URL | undefined;
  /** Whether requests are handed to the proxy to forward, rather than sent through a tunnel. */
  readonly forwarded: boolean;
}

/** Opens connections to the server, through any proxy and with TLS where it is due. */
export class Dialer {
  readonly #route: Route;
  readonly #tls: TlsSettings | undefined;
  readonly #env: NodeJS.ProcessEnv;
  /** Ends every socket, also one that is still connecting or was upgraded. */
  readonly #closed = new AbortController();
  readonly #socketOptions = {
    signal: this.#closed.signal,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_PROBE,
  };
  /** Resuming it spares a further connection the certificates. */
  #session: Buffer | undefined;

  constructor(route: Route, settings: TlsSettings | undefined, env: NodeJS.ProcessEnv) {
    this.#route = route;
    this.#tls = settings;
    this.#env = env;
    setMaxListeners(0, this.#closed.signal);
  }

  close(): void {
    this.#closed.abort();
  }

  /** `protocols` are offered in the TLS handshake. */
  async dial(protocols?: string[]): Promise<Socket> {
    const { server, proxy, forwarded } = this.#route;
    let socket: Socket;
    if (!proxy || forwarded) socket = await this.#connect(proxy ?? server);
    else if (isSocks(proxy)) socket = await socksTunnel(await this.#connect(proxy), proxy, server);
    else socket = await this.#httpTunnel(proxy, server);
    const peer = proxy && forwarded ? proxy : server;
    if (peer.protocol !== 'https:') return socket;
    const options = { ...this.#tlsOptions(peer), ...this.#socketOptions, ALPNProtocols: protocols };
    const secured = guard(tls.connect({ ...options, socket, session: this.#session }));
    secured.on('session', (session: Buffer) => (this.#session = session));
    // Loading it takes about as long as the server does to answer.
    if (protocols?.includes('h2')) loadHttp2();
    await once(secured, 'secureConnect');
    return secured;
  }

  async #connect(peer: URL): Promise<Socket> {
    const socket = guard(connect({ ...this.#socketOptions, host: hostOf(peer), port: portOf(peer) }));
    await once(socket, 'connect');
    return socket;
  }

  async #httpTunnel(proxy: URL, server: URL): Promise<Socket> {
    const { HttpsProxyAgent } = await import('https-proxy-agent');
    const secure = proxy.protocol === 'https:' && this.#tlsOptions(proxy);
    const agent = new HttpsProxyAgent<string>(proxy, { ...secure, ...this.#socketOptions });
    // Left to itself, the library hands a refusal on as if it were the server's answer.
    let status = 0;
    const request = new EventEmitter().on(
      'proxyConnect',
      (answer: { statusCode: number }) => (status = answer.statusCode),
    );
    const destination = { host: hostOf(server), port: portOf(server), secureEndpoint: false } as const;
    const socket = guard(await agent.connect(request as ClientRequest, destination));
    if (status !== 200) throw new Error(`the proxy answered ${status} ${STATUS_CODES[status] ?? ''}`);
    request.emit('socket', socket);
    return socket;
  }

  /** Go meets a proxy with the same TLS settings as the server. */
  #tlsOptions(peer: URL): tls.ConnectionOptions {
    return tlsOptions(hostOf(peer), this.#tls ?? secureSettings({}, this.#env));
  }
}

/** An error reaches whoever uses the socket at the time; between two users it must not end the program. */
function guard(socket: Socket): Socket {
  return socket.on('error', () => socket.destroy());
}

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith('socks');
}

/** socks-proxy-agent wraps this library, but keeps its socket to itself, so that a silent proxy could not be left. */
async function socksTunnel(socket: Socket, proxy: URL, server: URL): Promise<Socket> {
  const { SocksClient } = await import('socks');
  await SocksClient.createConnection({
    existing_socket: socket,
    command: 'connect',
    destination: { host: hostOf(server), port: portOf(server) },
    proxy: {
      type: 5,
      host: hostOf(proxy),
      port: portOf(proxy),
      userId: unescape(proxy.username),
      password: unescape(proxy.password),
    },
  });
  return socket;
}
