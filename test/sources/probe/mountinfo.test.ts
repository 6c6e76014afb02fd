import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMount, parseMountTable } from '../../../src/sources/probe/mountinfo.ts';
import { mutatedText } from './mutations.ts';
import { isMount, ROOT_MOUNT } from './samples.ts';

const ODD = String.raw`9 1 8:1 /a\040b//deleted /x\012y\134040 ro,noexec shared:4 master:2 - fuse.s3fs my\040bucket rw,context="u:r:t:s0:c1,c2",seclabel`;

test('reads every field, and undoes escapes once', () => {
  expect(parseMount(ODD)).toEqual({
    device: '8:1',
    root: '/a b',
    deleted: true,
    mountPoint: '/x\ny\\040',
    options: ['ro', 'noexec'],
    shared: true,
    slave: true,
    fileSystem: 'fuse.s3fs',
    source: 'my bucket',
    superOptions: ['rw', 'context="u:r:t:s0:c1,c2"', 'seclabel'],
  });
});

test.each([
  ['an empty source', '9 1 0:5 / /m rw - tmpfs  rw', { source: '', superOptions: ['rw'], shared: false }],
  ['a dash as the source', '9 1 0:5 / /m rw - tmpfs - rw', { fileSystem: 'tmpfs', source: '-' }],
  ['a root that is no path', '9 1 0:7 net:[40] /run/netns/a rw - nsfs nsfs rw', { root: 'net:[40]' }],
  ['a carriage return in a name', '9 1 0:5 / /a\rb rw - tmpfs x rw', { mountPoint: '/a\rb' }],
])('reads %s', (_, line, expected) => {
  expect(parseMount(line)).toMatchObject(expected);
});

test('refuses a table that is empty or has a broken line', () => {
  expect(parseMountTable([])).toBeUndefined();
  expect(parseMountTable([ROOT_MOUNT, '9 1 0:5 / /m rw'])).toBeUndefined();
});

test('no mutation of a table crashes the parser or gives half a mount', () => {
  fc.assert(
    fc.property(mutatedText(`${ROOT_MOUNT}\n${ODD}`), (text) => {
      expect(parseMountTable(text.split('\n'))?.every(isMount) ?? true).toBe(true);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
