/**
 * A CSI node plugin that runs on a node of the test cluster. Usage: driver.mjs NAME MOST_VOLUMES
 * A volume's handle begins with what to do with it: mount, bind, fail, hang or pretend.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http2';
import { hostname } from 'node:os';
import { encode, stringsOf } from './protobuf.mjs';

const [name, limit] = process.argv.slice(2);
const socket = `/var/lib/kubelet/plugins_registry/${name}.sock`;
const STATUS = { ok: 0, deadlineExceeded: 4, unimplemented: 12, internal: 13 };
/** The kubelet would wait two minutes, and then report the same status. */
const HANG_MS = 5000;

const METHODS = {
  GetInfo: () => ({ 1: 'CSIPlugin', 2: name, 3: socket, 4: '1.0.0' }),
  NotifyRegistrationStatus: () => ({}),
  NodeGetInfo: () => ({ 1: hostname(), 2: Number(limit) }),
  NodeGetCapabilities: () => ({}),
  async NodePublishVolume({ 1: handle, 4: target }) {
    const [behaviour] = handle.split('-');
    if (behaviour === 'fail') throw new Error('the array has no such disk');
    if (behaviour === 'hang') {
      await new Promise((resolve) => setTimeout(resolve, HANG_MS));
      throw Object.assign(new Error('context deadline exceeded'), { grpc: STATUS.deadlineExceeded });
    }
    mkdirSync(target, { recursive: true });
    if (behaviour === 'mount') execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', target]);
    if (behaviour === 'bind') {
      mkdirSync(`/srv/${handle}`, { recursive: true });
      execFileSync('mount', ['--bind', `/srv/${handle}`, target]);
    }
    return {};
  },
  NodeUnpublishVolume({ 2: target }) {
    spawnSync('umount', [target]);
    rmSync(target, { recursive: true, force: true });
    return {};
  },
};

async function answer(path, request) {
  const method = METHODS[path.split('/').at(-1)];
  if (!method) return { status: STATUS.unimplemented };
  try {
    // A gRPC message follows a byte for compression, and its length.
    const body = encode(await method(stringsOf(request.subarray(5))));
    const header = Buffer.alloc(5);
    header.writeUInt32BE(body.length, 1);
    return { status: STATUS.ok, message: Buffer.concat([header, body]) };
  } catch (error) {
    return { status: error.grpc ?? STATUS.internal, why: error.message };
  }
}

const server = createServer(async (request, response) => {
  const { status, message = '', why = '' } = await answer(request.url, Buffer.concat(await request.toArray()));
  response.setHeader('content-type', 'application/grpc');
  response.addTrailers({ 'grpc-status': status, 'grpc-message': encodeURIComponent(why) });
  response.end(message);
});
server.listen(socket);
