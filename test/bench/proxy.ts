import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { Lab } from '../lab/lab.ts';

export interface Exchange {
  path: string;
  asked: number;
  answered?: number;
}

/** Gives `work` a `--server` flag that leads to the cluster after a delay, and returns what was asked through it. */
export async function recordRequests(lab: Lab, delayMs: number, work: (serverFlag: string) => Promise<unknown>) {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(lab.dir, 'state', name)));
  const agent = new Agent({ ca: cert, keepAlive: true });
  const exchanges: Exchange[] = [];
  const proxy = createServer({ cert, key }, async (incoming, outgoing) => {
    const url = new URL(lab.server + incoming.url);
    const exchange: Exchange = { path: url.pathname, asked: performance.now() };
    exchanges.push(exchange);
    await setTimeout(delayMs);
    const upstream = request(url, { method: incoming.method, headers: incoming.headers, agent }, (answer) => {
      exchange.answered = performance.now();
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.headers), () => {});
    });
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    await work(`--server=https://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
    return exchanges;
  } finally {
    proxy.close().closeAllConnections();
    agent.destroy();
  }
}

/** The longest run of requests in which each was sent after the one before it had been answered. */
export function roundTrips(exchanges: Exchange[]) {
  const depths: number[] = [];
  for (const { asked } of exchanges) {
    depths.push(1 + Math.max(0, ...depths.filter((_, earlier) => exchanges[earlier].answered <= asked)));
  }
  return Math.max(0, ...depths);
}

/** The cluster-wide path of each kind of object that was listed, in whole or in part. */
export function listsRead(exchanges: Exchange[]) {
  const lists = exchanges.flatMap(({ path }) => {
    const match = /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/[^/]+)?(\/[^/]+)$/.exec(path);
    return match ? match[1] + match[2] : [];
  });
  return [...new Set(lists)];
}
