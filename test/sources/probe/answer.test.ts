import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAnswer, unpackAnswer } from '../../../src/sources/probe/answer.ts';
import { mutatedRows, mutatedText } from './mutations.ts';
import { answerOf, expectWholeContainer, isMount, isWalk, logOf, QUESTION, ROWS } from './samples.ts';

const ANSWER = answerOf(ROWS);
/** The first row of a kind counts, so these overrule the sample's. */
const parseWith = (...rows) => parseAnswer(answerOf([...rows, ...ROWS]), QUESTION);

test('reads host paths, with listings, submounts and dangling links', () => {
  const { hostPaths } = parseWith();
  expect(hostPaths.get('/data')).toMatchObject({
    stat: { kind: 'directory', mode: 0o1777, uid: 5, gid: 6, acl: true },
    listing: { complete: true, entries: [{ name: 'a\tb\n%09', stat: { label: 'system_u:object_r:etc_t:s0' } }] },
  });
  expect(hostPaths.get('/data/nfs')).toMatchObject({ end: 'dead', symptom: 'stale' });
  expect(hostPaths.get('/link/x')).toMatchObject({ absent: ['gone', 'x'], danglingLink: { path: '/link' } });
});

test("lists a volume's keys alone, and leaves out a volume that is not set up", () => {
  const { volumes } = parseWith();
  expect([...volumes.keys()]).toEqual(['uid/config/']);
  expect(volumes.get('uid/config/').listing.entries).toMatchObject([{ name: 'key', target: { mode: 0o640 } }]);
});

test("gives a container's users and owners as it sees them, the oldest process first", () => {
  const { identities, mappedIds, paths } = parseWith().containers.get('abc');
  expect(mappedIds).toBe(65536);
  expect(identities).toMatchObject([{ uid: 0, label: 'system_u:system_r:container_t:s0:c1,c2' }, { uid: 33 }]);
  expect(paths.get('/etc').stat).toMatchObject({ uid: 1, gid: 2 });
});

test.each([
  ['No such file or directory', 'missing'],
  ['Not a directory', 'missing'],
  ['Transport endpoint is not connected', 'disconnected'],
  ['Socket not connected', 'disconnected'],
  ['Input/output error', 'io-error'],
  ['I/O error', 'io-error'],
  ['hangs', 'hangs'],
  ['Permission denied', 'unknown'],
  ['No such device', 'unknown'],
])('the error "%s" means %s', (error, meaning) => {
  const walk = parseWith(['end', 'h1', 'failed', error, '/', '/x', '0']).hostPaths.get('/link/x');
  expect(walk.symptom ?? walk.end).toBe(meaning);
});

test('a listing is incomplete without an entry that could not be read, but not without one that was removed', () => {
  const complete = (error) =>
    parseWith(['entry', '2', '9', 'x'], ['failed', '9', error]).hostPaths.get('/data').listing.complete;
  expect([complete('hangs'), complete('No such file or directory')]).toEqual([false, true]);
});

test.each([
  ['1', 'u:r:root_t:s0', 'enforcing', true],
  ['0', '?', 'permissive', false],
  ['disabled', '?', 'disabled', true],
  ['disabled', 'C', 'disabled', false],
  ['', '', 'unknown', false],
])('SELinux "%s" with the root label "%s"', (state, label, selinux, labelsRead) => {
  expect(parseWith(['selinux', state], ['root-label', label])).toMatchObject({ selinux, labelsRead });
});

test('a log gives its answer whole or not at all', () => {
  const log = logOf(ANSWER);
  expect(unpackAnswer(['a warning', ...log])).toBe(ANSWER);
  for (const index of log.keys()) expect(unpackAnswer(log.toSpliced(index, 1))).toBeUndefined();
  fc.assert(
    fc.property(mutatedText(log.join('\n')), (text) => {
      expect([ANSWER, undefined]).toContain(unpackAnswer(text.split('\n')));
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('no mutation of an answer crashes the parser or gives half a value', () => {
  fc.assert(
    fc.property(fc.oneof(mutatedText(ANSWER), mutatedRows(ROWS).map(answerOf)), (text) => {
      const seen = parseAnswer(text, QUESTION);
      if (!seen) return;
      expect(seen.mounts.every(isMount)).toBe(true);
      expect([...seen.hostPaths.values(), ...seen.volumes.values()].every(isWalk)).toBe(true);
      expect(QUESTION.hostPaths.every(({ path }) => seen.hostPaths.has(path))).toBe(true);
      for (const container of seen.containers.values()) expectWholeContainer(container);
    }),
    { seed: 3, numRuns: 1500 },
  );
});
