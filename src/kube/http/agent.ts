import { once } from 'node:events';
import { Agent, request, STATUS_CODES, type IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { hostOf, portOf, urlAuthorization } from './address.ts';
import { secureSettings, startTls, type TlsSettings } from './tls.ts';

/** Shorter than the idle limit of common load balancers. */
const KEEP_ALIVE_PROBE = 30_000;

export interface Route {
  readonly server: URL;
  readonly proxy: URL | undefined;
  /** Whether requests are handed to the proxy to forward, rather than sent through a tunnel. */
  readonly forwarded: boolean;
}

/** Keeps connections to the server alive. It adds TLS itself, so it serves `node:http` for both schemes. */
export class ServerAgent extends Agent {
  readonly #route: Route;
  readonly #tls: TlsSettings | undefined;
  readonly #env: NodeJS.ProcessEnv;
  /** Those too that are still connecting, or were upgraded, which `Agent` does not know of. */
  readonly #sockets = new Set<Socket>();

  constructor(route: Route, tls: TlsSettings | undefined, env: NodeJS.ProcessEnv) {
    super({ keepAlive: true, keepAliveMsecs: KEEP_ALIVE_PROBE });
    this.#route = route;
    this.#tls = tls;
    this.#env = env;
  }

  createConnection(_options: unknown, callback?: (error: Error | null, socket: Socket) => void): undefined {
    const done = callback as (error: unknown, socket?: Socket) => void;
    this.#dial().then((socket) => done(null, socket), done);
  }

  destroy(): void {
    for (const socket of this.#sockets) socket.destroy(new Error('the connection was closed'));
    super.destroy();
  }

  async #dial(): Promise<Socket> {
    const { server, proxy, forwarded } = this.#route;
    const hop = proxy ?? server;
    const address = { host: hostOf(hop), port: portOf(hop) };
    let socket = this.#track(
      connect({ ...address, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_PROBE }),
    );
    await once(socket, 'connect');
    // Go meets a proxy with the same TLS settings as the server.
    if (proxy?.protocol === 'https:') {
      socket = await this.#secure(socket, proxy, this.#tls ?? secureSettings({}, this.#env));
    }
    if (proxy && !forwarded) await (isSocks(proxy) ? socksTunnel : httpTunnel)(socket, proxy, server);
    return this.#tls ? this.#secure(socket, server, this.#tls) : socket;
  }

  async #secure(socket: Socket, peer: URL, settings: TlsSettings): Promise<Socket> {
    const secured = this.#track(startTls(socket, hostOf(peer), settings));
    await once(secured, 'secureConnect');
    return secured;
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    // An error reaches whoever uses the socket at the time; between two users it must not end the program.
    return socket.on('error', () => socket.destroy()).on('close', () => this.#sockets.delete(socket));
  }
}

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith('socks');
}

async function httpTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const destination = `${server.hostname}:${portOf(server)}`;
  const authorization = urlAuthorization(proxy);
  const tunnel = request({
    createConnection: () => socket,
    method: 'CONNECT',
    path: destination,
    headers: {
      Host: destination,
      Connection: 'keep-alive',
      ...(authorization && { 'Proxy-Authorization': authorization }),
    },
  });
  const [{ statusCode = 0 }] = (await once(tunnel.end(), 'connect')) as [IncomingMessage];
  if (statusCode === 200) return;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`);
}

async function socksTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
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
}
