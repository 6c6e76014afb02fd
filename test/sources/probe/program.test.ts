import { realpathSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LEFT_HANGING } from '../../../src/sources/probe/script/program.ts';
import { BUSYBOX, hostPath, nodeTree, PODS } from './tree.ts';

const verbs = [{ name: 'where', script: 'fact_where() { echo "${1#"$HOST"}"; echo second; }' }];
const ODD = `it's $(a) "b"\t*`;

describe.runIf(BUSYBOX)("the debug pod's program", () => {
  test('ends each walk where the kernel does', async () => {
    const node = nodeTree();
    node.write('/top/a/b/file');
    node.write(`/top/a/${ODD}/new\nline`);
    const links = {
      down: 'a/b',
      'a/up': '../a',
      'a/b/odd': `../${ODD}`,
      loop: 'loop',
      gone: 'a/no',
      'a/file': 'b/file',
    };
    for (const [path, target] of Object.entries(links)) node.link(`/top/${path}`, target);
    const name = fc.constantFrom(
      'a',
      'a',
      'b',
      'file',
      'down',
      'up',
      'odd',
      'loop',
      'gone',
      ODD,
      'new\nline',
      '.',
      'b/..',
    );
    const start = fc.constantFrom('/top', '/top/a', '/top/down');
    const paths = fc
      .sample(fc.tuple(start, fc.array(name, { maxLength: 3 })), { seed: 6, numRuns: 400 })
      .map(([first, rest]) => [first, ...rest].join('/'));
    const { hostPaths } = await node.probe({ hostPaths: paths.map((path) => hostPath(path)) });

    const byKernel = (path) => {
      try {
        return realpathSync.native(node.root + path).slice(node.root.length);
      } catch ({ code }) {
        return code === 'ELOOP' ? 'unknown' : 'missing';
      }
    };
    const byProbe = (path) => hostPaths.get(path).resolved ?? hostPaths.get(path).end;
    expect(paths.map((path) => [path, byProbe(path)])).toEqual(paths.map((path) => [path, byKernel(path)]));
    expect(new Set(paths.map(byKernel)).size).toBeGreaterThan(6);
  });

  test("follows an absolute link from the node's root", async () => {
    const node = nodeTree();
    node.write('/run/socket');
    node.link('/old', '/run');
    const { hostPaths } = await node.probe({ hostPaths: [hostPath('/old/socket')] });
    expect(hostPaths.get('/old/socket').resolved).toBe('/run/socket');
  });

  test('runs a verb at a path, or at the deepest directory on the way to a missing one', async () => {
    const node = nodeTree();
    const volume = `${PODS}/abc/volumes/kubernetes.io~empty-dir/data`;
    node.write(`/${ODD}/file`);
    node.directory(volume);
    const paths = [`/${ODD}/file`, `/${ODD}/no/such`, `/${ODD}/file/below`];
    const { hostPaths, volumes } = await node.probe({
      hostPaths: [...paths.map((path) => hostPath(path, { verbs })), hostPath(paths[0]), hostPath(`/${ODD}`)],
      volumes: [{ podUid: 'abc', directory: 'data', below: '', list: false, verbs }],
    });
    expect(paths.map((path) => hostPaths.get(path).answers.get('where')[0])).toEqual([paths[0], `/${ODD}`, `/${ODD}`]);
    expect(hostPaths.get(`/${ODD}`).answers).toBeUndefined();
    expect(volumes.get('abc/data/').answers.get('where')).toEqual([volume, 'second']);
  });

  test('lists and runs verbs inside a container, also past its own /dev, and names its programs', async () => {
    const node = nodeTree();
    const table = { '/': node.mount('/rootfs', 'overlay'), '/proc': '9:1', '/dev': '9:2' };
    node.container('c1', { ...table, '/dev/shm': node.mount('/shm', 'tmpfs') }, ['postgres', 'sh', 'postgres']);
    node.write('/rootfs/data/PG_VERSION');
    const paths = ['/data', '/dev/shm', '/dev/null'].map((path) => ({ path, list: true, verbs }));
    const seen = (await node.probe({ containers: [{ id: 'c1', paths }] })).containers.get('c1');
    expect(seen.programs).toEqual([{ name: 'postgres' }, { name: 'sh' }]);
    expect(seen.paths.get('/data').listing.entries).toMatchObject([{ name: 'PG_VERSION' }]);
    expect(seen.paths.get('/dev/shm').resolved).toBe('/dev/shm');
    expect(seen.paths.get('/dev/shm').answers.get('where')[0]).toBe('/shm');
    expect(seen.paths.get('/dev/null').end).toBe('unknown');
  });

  test("gives a volume's mount that only the kubelet's mount namespace has", async () => {
    const node = nodeTree();
    const mountPoint = `${PODS}/abc/volumes/kubernetes.io~nfs/data`;
    const device = node.mount(mountPoint, 'nfs4', 'rw', { onlyForPods: true });
    const { mounts } = await node.probe({ volumes: [{ podUid: 'abc', directory: 'data', below: '', list: false }] });
    expect(mounts.at(-1)).toMatchObject({ mountPoint, device, fileSystem: 'nfs4' });
  });

  test('answers without a verb that hangs on a mount', async () => {
    const node = nodeTree();
    node.mount('/nfs', 'nfs4');
    const hangs = { name: 'hangs', script: 'fact_hangs() { while [ -d "$1" ]; do sleep 0.2; done; }' };
    const seen = await node.probe({ hostPaths: [hostPath('/nfs', { verbs: [hangs] })] }, { idle: true });
    expect(seen.hostPaths.get('/nfs').answers).toBeUndefined();
    expect(seen.lastLine).toContain(LEFT_HANGING);
  });
});
