import { expect, it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { directory } from '../support/node.ts';
import { bound, CLAIM, crashing, pod } from '../support/objects.ts';
import { probed, recorded } from '../support/recorded.ts';

const DATA = '/var/lib/postgresql/data';
const NOT_EMPTY = `initdb: error: directory "${DATA}" exists but is not empty`;
const NOT_OWNER = `initdb: error: could not change permissions of directory "${DATA}": Operation not permitted`;
const HAS_FILES = '[ERROR] [MY-010457] [Server] --initialize specified but the data directory has files in it.';

function judged(image: string, mountPath: string, log: string, names?: string[]) {
  const objects = [
    crashing(pod(CLAIM, { mount: { mountPath }, container: { image } })),
    ...bound({ local: { path: '/srv/data' } }),
  ];
  const files = Object.fromEntries(['', ...(names ?? [])].map((name) => [`/srv/data${name}`, directory(0o777)]));
  return names ? probed(objects, { files }, { log }) : recorded(objects, { log });
}

it.each([
  ['postgres:16', DATA, NOT_EMPTY, `set PGDATA to ${DATA}/pgdata`],
  ['postgres:16', DATA, NOT_OWNER, `set PGDATA to ${DATA}/pgdata`],
  ['shop/database:3', DATA, NOT_EMPTY, `set PGDATA to ${DATA}/pgdata`],
  ['mysql:5.7', '/var/lib/mysql', HAS_FILES, 'add subPath: data to the mount'],
])('offers %s a subdirectory of a new volume', async (image, path, log, help) => {
  const { findings } = await judged(image, path, log, ['/lost+found']);
  expect(findings).toMatchObject([{ rule: 'data-directory-refused', severity: 'error', path, help, fixable: true }]);
});

it.each([[['/old-cluster']], [undefined]])('makes no patch that might leave %j behind', async (names) => {
  const { findings } = await judged('postgres:16', DATA, NOT_EMPTY, names);
  expect(findings).toMatchObject([{ fixable: false, help: expect.stringMatching(/^first make sure/) }]);
});

it('advises the owner, and no move, where there is a database', async () => {
  const log = `FATAL:  data directory "${DATA}" has wrong ownership`;
  const { findings } = await judged('postgres:16', DATA, log, ['/PG_VERSION']);
  expect(findings).toMatchObject([{ fixable: false, help: expect.stringContaining("directory's owner") }]);
});

it('passes a chmod that the entrypoint did without', async () => {
  const log = `chmod: changing permissions of '${DATA}': Operation not permitted\nLOG:  listening on port 5432\nFATAL:  bad setting`;
  expect(alarmsOf(await judged('postgres:16', DATA, log, []))).toEqual([]);
});
