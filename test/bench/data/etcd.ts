import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually } from '../../lab/eventually.ts';
import type { Lab } from '../../lab/lab.ts';

/** A key and its value. Both are Latin-1, one character for each byte. */
export type Entry = readonly [key: string, value: string];

/** etcd's own limit is 128. */
const PUTS_IN_A_TRANSACTION = 100;
const BYTES_IN_A_TRANSACTION = 1_000_000;

const encode = (bytes: string) => Buffer.from(bytes, 'latin1').toString('base64');

export type Etcd = Awaited<ReturnType<typeof openEtcd>>;

/** The cluster's etcd, through its JSON gateway. */
export async function openEtcd(lab: Lab) {
  const socketPath = join(lab.dir, 'state/etcd.sock');
  await lab.onNode('setsid socat -b 262144 UNIX-LISTEN:/lab/etcd.sock,fork TCP:127.0.0.1:2379,nodelay <&- >&- 2>&- &');
  await eventually(() => {
    if (!existsSync(socketPath)) throw new Error('the relay to etcd did not start');
  });

  async function call(method: string, body: object) {
    const reply = await new Promise<string>((resolve, reject) => {
      request({ socketPath, method: 'POST', path: `/v3/kv/${method}` }, (answer) => resolve(text(answer)))
        .on('error', reject)
        .end(JSON.stringify(body));
    });
    const answer = JSON.parse(reply);
    if (answer.error) throw new Error(`etcd refused a ${method}: ${answer.error}`);
    return answer;
  }

  return {
    /** Removes a key, and returns its value. */
    async take(key: string) {
      const { prev_kvs: removed } = await call('deleterange', { key: encode(key), prev_kv: true });
      if (!removed) throw new Error(`etcd has no ${key}`);
      return Buffer.from(removed[0].value, 'base64').toString('latin1');
    },

    /** Returns the revision of the last write. */
    async putAll(entries: Iterable<Entry>): Promise<string> {
      let batch = [];
      let bytes = 0;
      let writing: ReturnType<typeof call>;
      const flush = async () => {
        await writing;
        writing = call('txn', { success: batch });
        batch = [];
        bytes = 0;
      };
      for (const [key, value] of entries) {
        if (batch.length === PUTS_IN_A_TRANSACTION || bytes > BYTES_IN_A_TRANSACTION) await flush();
        bytes += value.length;
        batch.push({ request_put: { key: encode(key), value: encode(value) } });
      }
      await flush();
      return (await writing).header.revision;
    },
  };
}
