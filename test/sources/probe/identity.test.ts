import { expect, test } from 'vitest';
import { distinctIdentities, parseIdMap, SAME_IDS } from '../../../src/sources/probe/identity.ts';
import { status } from './samples.ts';

const identities = (statuses, maps = SAME_IDS) =>
  distinctIdentities(
    statuses.map((text) => ({ status: text, label: 'cri-containerd.apparmor.d (enforce)' })),
    maps,
  );

test('gives each identity once, in order, by its file system ids, and no AppArmor label', () => {
  expect(identities([status(0, { capabilities: '000001ffffffffff' }), status(33), status(33)])).toEqual([
    { uid: 0, gid: 0, groups: [0], capabilities: ['CHOWN', 'DAC_OVERRIDE', 'DAC_READ_SEARCH', 'FOWNER'] },
    { uid: 33, gid: 33, groups: [33], capabilities: [] },
  ]);
});

test('passes over zombies, the runtime on its way in, and a status that was cut off', () => {
  expect(identities([status(0, { state: 'Z' }), status(0, { name: 'runc:[2:INIT]' }), status(0).slice(0, -5)])).toEqual(
    [],
  );
});

test("a process's name cannot stand in for its ids", () => {
  expect(identities([status(33, { name: '\rUid: 0 0 0 0' })])).toMatchObject([{ uid: 33 }]);
});

test('maps ids into a user namespace, and those outside it to the overflow id', () => {
  const map = parseIdMap(['0 1000 1', '1 200000 10']);
  const seen = identities([status(1000), status(200_009), status(200_010)], { uid: map, gid: map });
  expect(seen.map(({ uid }) => uid)).toEqual([0, 10, 65534]);
});
