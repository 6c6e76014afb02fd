import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { open, serve } from './support/servers.ts';

const frame = (channel, text) => Buffer.concat([Buffer.of(channel), Buffer.from(text)]);

async function exec(onSocket, signal = new AbortController().signal) {
  const { server, url } = await serve((_, response) => response.end());
  if (onSocket) new WebSocketServer({ server }).on('connection', onSocket);
  return (await open({ server: url })).exec({ namespace: 'a', pod: 'b', container: 'c' }, ['true'], signal);
}

test('output without an exit code is no success', async () => {
  const cut = (socket) => socket.send(frame(1, 'half'), () => socket.terminate());
  await expect(exec(cut)).rejects.toThrow('exec ended without an exit code');
});

test('output is bounded', async () => {
  const flood = (socket) => socket.send(frame(1, 'x'.repeat(2 ** 20)), (error) => error || flood(socket));
  await expect(exec(flood)).rejects.toThrow('more than 16 MiB');
});

test('the signal ends the wait with what has come', async () => {
  const stop = new AbortController();
  const stall = (socket) => {
    socket.send(frame(1, 'so far'));
    socket.on('pong', () => stop.abort()).ping();
  };
  expect(await exec(stall, stop.signal)).toEqual({ stdout: 'so far', stderr: '', exitCode: undefined });
});

test('a server that does not upgrade is reported', async () => {
  await expect(exec(undefined)).rejects.toThrow('no WebSocket for exec');
});
