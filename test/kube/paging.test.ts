import { expect, test } from 'vitest';
import { open, refuse, reply, serve } from './support/servers.ts';

// In the order of their storage keys, where "a-b/" comes before "a/".
const KEYS = ['a-b/x', 'a/x', 'a/y', 'b/a', 'b/b', 'c/a', 'c/b'];

/** `intercept(response, count, token)` answers in the list's place by returning true. */
async function listing(keys, intercept = (..._request) => false, metadataLast = false) {
  const server = await serve((request, response, count) => {
    const query = new URL(request.url, 'http://x').searchParams;
    if (intercept(response, count, query.get('continue'))) return;
    const start = Number(query.get('continue')?.replace('new-', '') ?? 0);
    const end = start + Number(query.get('limit'));
    const metadata = { continue: end < keys.length ? String(end) : undefined };
    const items = keys
      .slice(start, end)
      .map((key) => ({ metadata: { namespace: key.split('/')[0], name: key.split('/')[1] } }));
    reply(response, metadataLast ? { apiVersion: 'v1', items, metadata } : { metadata, items });
  });
  const client = await open({ server: server.url });
  const read = async (query = { limit: '2' }, onPage = () => {}) => {
    const seen = [];
    const note = (items) => {
      seen.push(...items.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`));
      onPage();
    };
    await client.list('/api/v1/pods', note, { query });
    return seen;
  };
  return { ...server, client, read };
}

const expire = (response, token?) => (refuse(response, 410, { metadata: { continue: token } }), true);

test.each([false, true])(
  'the next page is asked for before this one is handed over (metadata last: %s)',
  async (last) => {
    const { client, read } = await listing(KEYS, undefined, last);
    const sent = [];
    expect(await read(undefined, () => sent.push(client.requestCount))).toEqual(KEYS);
    expect(sent).toEqual([2, 3, 4, 4]);
  },
);

test('pages hold 500 unless told otherwise', async () => {
  const { read, requests } = await listing(KEYS);
  await read({});
  expect(requests.map(({ url }) => url)).toEqual(['/api/v1/pods?limit=500']);
});

test('the pages of a very long list grow, and no item is lost', async () => {
  const keys = Array.from({ length: 63_000 }, (_, index) => `a/${String(index).padStart(5, '0')}`);
  const { read, requests } = await listing(keys);
  expect(await read({})).toEqual(keys);
  const limits = requests.map(({ url }) => /limit=(\d+)/.exec(url)[1]);
  expect(limits).toEqual([...Array(40).fill('500'), ...Array(40).fill('1000'), '2000', '2000']);
});

test('a list that waits for its turn holds one page at a time', async () => {
  const { client } = await listing(KEYS);
  const sent = [];
  await client.list('/api/v1/pods', () => sent.push(client.requestCount), {
    query: { limit: '2' },
    turnOf: async () => {},
  });
  expect(sent).toEqual([1, 2, 3, 4]);
});

test('an expired token is replaced by the one that the server offers', async () => {
  const { read, client } = await listing(
    KEYS,
    (response, count, token) => count === 3 && expire(response, `new-${token}`),
  );
  expect(await read()).toEqual(KEYS);
  expect(client.requestCount).toBe(5);
});

test.each([2, 3, 4])(
  'without an offer at request %i, the list starts over and skips what was seen',
  async (failing) => {
    const keys = [...KEYS];
    const { read } = await listing(keys, (response, count) => count === failing && keys.shift() && expire(response));
    expect(await read()).toEqual(KEYS);
  },
);

test('a list in another order is not started over', async () => {
  const { read } = await listing(KEYS.toReversed(), (response, count) => count === 2 && expire(response));
  await expect(read()).rejects.toThrow('expired before it was read');
});

test('a list that always expires is given up', async () => {
  const { read } = await listing(KEYS, (response, _, token) => token && expire(response));
  await expect(read()).rejects.toThrow('expired before it was read');
});

test('a list that never advances is given up', async () => {
  const { read } = await listing(
    [],
    (response) => (reply(response, { metadata: { continue: 'x' }, items: null }), true),
  );
  await expect(read()).rejects.toThrow('the same page');
});

test("the caller's error ends the list", async () => {
  const { read, client } = await listing(KEYS);
  await expect(read(undefined, () => expect.unreachable('stop'))).rejects.toThrow('stop');
  expect(client.requestCount).toBe(2);
});
