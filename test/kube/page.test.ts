import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openPage } from '../../src/kube/page.ts';

const open = (text) => openPage(Buffer.from(text), JSON.parse);
const pod = (size, spec = {}) => ({ metadata: { name: 'é'.repeat(size) }, spec });

test('a large page comes in several batches', () => {
  const items = Array.from({ length: 50 }, () => pod(4500));
  const page = open(JSON.stringify({ metadata: { continue: 'next' }, items }));
  const batches = [...page.batches];
  expect(page.continueToken).toBe('next');
  expect(batches.length).toBeGreaterThan(5);
  expect(batches.flat()).toEqual(items);
});

test('what only looks like the next item never splits one', () => {
  const decoys = fc.constantFrom({}, { templates: [pod(1), pod(1)] }, { text: '},{"metadata":{"name":"x"}}]' });
  const pods = fc.array(fc.tuple(fc.nat(40_000), decoys).map(([size, spec]) => pod(size, spec)));
  fc.assert(
    fc.property(pods, fc.constantFrom(0, 2), (items, indent) => {
      expect([...open(JSON.stringify({ metadata: {}, items }, null, indent)).batches].flat()).toEqual(items);
    }),
    { seed: 1 },
  );
});

test('a page that is cut short is an error, not a shorter list', () => {
  const text = JSON.stringify({ metadata: {}, items: [pod(40_000), pod(40_000)] });
  expect(() => [...open(text.slice(0, -2)).batches]).toThrow(SyntaxError);
});

test('managed fields are left out, and nothing that only looks like them', () => {
  const entries = (key) => [{ manager: 'm', fieldsV1: { 'f:spec': { [key]: {} } } }];
  const lookalike = JSON.stringify({ metadata: { name: 'a', managedFields: entries('.') }, spec: {} });
  const plain = { metadata: { name: 'a', annotations: { copy: lookalike } }, spec: { text: lookalike } };
  const kept = [
    { metadata: { name: 'a', managedFields: entries('k:{"list":[1]}') }, spec: {} },
    { metadata: { name: 'a', managedFields: entries('.'), uid: 'later' }, spec: {} },
  ];
  const items = [{ ...plain, metadata: { ...plain.metadata, managedFields: entries('.') } }, ...kept];
  const page = openPage(Buffer.from(JSON.stringify({ metadata: {}, items })), JSON.parse, true);
  expect([...page.batches].flat()).toEqual([plain, ...kept]);
});
