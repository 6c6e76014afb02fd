import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Front } from '../../../src/sources/cluster/front.ts';

/** Those of the namespaces whose wait is over once the list has reached `reached`. */
async function passedAfter(reached: string[], namespaces: string[], { ended = false } = {}) {
  const front = new Front();
  const passed: string[] = [];
  for (const namespace of namespaces) void front.passed(namespace).then(() => passed.push(namespace));
  for (const namespace of reached) front.reach(namespace);
  if (ended) front.end();
  await setImmediate();
  return passed;
}

it('passes a namespace once a later one has begun, also one that had no item', async () => {
  expect(await passedAfter([], ['a'])).toEqual([]);
  expect(await passedAfter(['a', 'a', 'c'], ['a', 'b', 'c', 'd'])).toEqual(['a', 'b']);
});

it('goes by the storage key, in which team-a comes before team', async () => {
  expect(await passedAfter(['team-a'], ['team'])).toEqual([]);
  expect(await passedAfter(['team-a', 'team'], ['team-a', 'team'])).toEqual(['team-a']);
});

it('passes nothing early once a server has shown another order', async () => {
  expect(await passedAfter(['b', 'a', 'c'], ['a', 'b'])).toEqual([]);
});

it('passes everything at the end', async () => {
  expect(await passedAfter(['b', 'a'], ['a', 'z'], { ended: true })).toEqual(['a', 'z']);
});
