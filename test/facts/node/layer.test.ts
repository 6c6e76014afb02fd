import { describe, expect, test } from 'vitest';
import { layer } from '../../../src/facts/node/layer.ts';
import { BUSYBOX, nodeTree } from '../../sources/probe/tree.ts';

async function layerOf(files: Record<string, number>, options = 'rw,lowerdir=/image,upperdir=/up\\040per,workdir=/w') {
  const node = nodeTree();
  node.container('c1', { '/': node.mount('/rootfs', 'overlay', options), '/proc': '9:1' });
  node.directory('/up per');
  for (const [path, size] of Object.entries(files)) node.write(`/up per${path}`, 'x'.repeat(size));
  const { containers } = await node.probe({
    containers: [{ id: 'c1', paths: [{ path: '/', list: false, verbs: [layer] }] }],
  });
  return layer.parse(containers.get('c1').paths.get('/').answers.get('layer'));
}

describe.runIf(BUSYBOX)('layer', () => {
  test('sums the files directly in each directory, the largest first', async () => {
    const files = { '/db/a': 5, '/db/b': 6, '/db/wal/c': 100, '/top': 2, '/etc/hosts': 0, '/x\n9 ./f\n': 1 };
    expect(await layerOf(files)).toEqual({
      complete: true,
      directories: [
        { path: '/db/wal', files: 1, bytes: 100 },
        { path: '/db', files: 2, bytes: 11 },
        { path: '/', files: 1, bytes: 2 },
        { path: '/x?9 .', files: 1, bytes: 1 },
      ],
    });
  });

  test('keeps the largest 20', async () => {
    const files = Object.fromEntries(Array.from({ length: 25 }, (_, size) => [`/d${size}/file`, size]));
    const { directories } = await layerOf(files);
    expect(directories.map(({ bytes }) => bytes)).toEqual(Array.from({ length: 20 }, (_, index) => 24 - index));
  });

  test('tells an empty layer from none', async () => {
    expect(await layerOf({})).toEqual({ complete: true, directories: [] });
    expect(await layerOf({}, 'ro,lowerdir=/a:/b')).toBeUndefined();
    expect(await layerOf({}, 'rw,upperdir=/elsewhere')).toBeUndefined();
  });
});
