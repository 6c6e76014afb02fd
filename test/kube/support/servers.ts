import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect } from '../../../src/kube/connect.ts';

/** A folder that goes when the test ends. Objects are written as JSON, and every file may be run. */
export function scratch(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'mounts-connection-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const file = join(directory, name);
    mkdirSync(dirname(file), { recursive: true });
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(file, isText ? content : JSON.stringify(content), { mode: 0o700 });
  }
  return directory;
}

export function kubeconfig(cluster, user = {}, context = {}, name = 'main') {
  return {
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
  };
}

/** A client for the length of the test. */
export async function open(flags, env = {}, notice = (_text: string) => {}) {
  const client = await connect(flags, { env: { KUBECONFIG: ':', ...env }, status: { notice, progress() {} } });
  onTestFinished(() => client.close());
  return client;
}

/** Listens on a free loopback port until the test ends. */
export async function listen(server: net.Server, scheme = 'http') {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address() as net.AddressInfo;
  return { server, port, sockets, url: `${scheme}://127.0.0.1:${port}` };
}

/** Serves `handle(request, response, count)`, over TLS if given a key pair. */
export async function serve(handle, tls?) {
  const requests: http.IncomingMessage[] = [];
  const listener = (request, response) => handle(request, response, requests.push(request));
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  return { requests, ...(await listen(server, tls ? 'https' : 'http')) };
}

export function reply(response, body, code = 200, headers = {}) {
  response.writeHead(code, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function refuse(response, code, fields = {}, headers = {}) {
  reply(response, { kind: 'Status', code, message: `refused with ${code}`, ...fields }, code, headers);
}

/** Whatever destination a proxy is asked for, it goes to this one loopback port. */
function splice(socket: net.Socket, port: number) {
  const onward = net.connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('close', () => onward.destroy());
  socket.pipe(onward).pipe(socket);
}

export function relay(request, response, origin: string, path = request.url, ca?) {
  const { method, headers } = request;
  const onward = (origin.startsWith('https') ? https : http).request(origin, { path, method, headers, ca }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
}

export async function httpProxy(port: number, tls?) {
  const seen = new Set<string>();
  const note = ({ method, url, headers }) =>
    seen.add(`${method} ${url} ${headers['proxy-authorization'] ?? ''}`.trim());
  const proxy = await serve((request, response) => {
    note(request);
    const { pathname, search } = new URL(request.url);
    relay(request, response, `http://127.0.0.1:${port}`, pathname + search);
  }, tls);
  proxy.server.on('connect', (request, socket) => {
    note(request);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, port);
  });
  return { ...proxy, seen };
}

export async function socksProxy(port: number) {
  const seen = new Set<string>();
  const server = net.createServer((socket) => {
    socket.once('data', () => {
      socket.write(Buffer.from([5, 0]));
      socket.once('data', (request) => {
        seen.add(request.toString('hex'));
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        splice(socket, port);
      });
    });
  });
  return { url: (await listen(server, 'socks5')).url, seen };
}
