import { statfsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { space } from '../../../src/facts/node/space.ts';
import { BUSYBOX, hostPath, nodeTree } from '../../sources/probe/tree.ts';

test.runIf(BUSYBOX)('gives the size that the kernel does', async () => {
  const node = nodeTree();
  const { hostPaths } = await node.probe({ hostPaths: [hostPath('/', { verbs: [space] })] });
  const { blocks, bsize } = statfsSync(node.root);
  expect(space.parse(hostPaths.get('/').answers.get('space')).capacityBytes).toBe(blocks * bsize);
});

test.each([
  ['full', '1024 10 1 0 8 0', { capacityBytes: 10_240, availableBytes: 0, freeBytes: 1024, inodes: 8, inodesFree: 0 }],
  ['without inodes', '1 9 5 4 0 0', { capacityBytes: 9, availableBytes: 4, freeBytes: 5 }],
  ['without a size', '4096 0 0 0 0 0', {}],
  ['without a count of free inodes', '4096 0 0 0 7 -1', {}],
  ['that gave an error', '', undefined],
])('a file system %s', (_, line, expected) => {
  expect(space.parse([line])).toEqual(expected);
});
