import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { diskErrors } from '../../../src/facts/node/disk-errors.ts';
import { layer } from '../../../src/facts/node/layer.ts';
import { serverAccess } from '../../../src/facts/node/server-access.ts';
import { space } from '../../../src/facts/node/space.ts';
import { ApiError } from '../../../src/kube/client.ts';
import { observeByExec } from '../../../src/sources/probe/exec.ts';
import { mutatedRows } from './mutations.ts';
import { expectWholeContainer, ROOT_MOUNT, status } from './samples.ts';

const TARGET = { namespace: 'prod', pod: 'web', container: 'app' };
const observe = (exec, paths = []) =>
  observeByExec(
    { exec },
    TARGET,
    paths.map((path) => ({ path, list: true })),
    60_000,
  );

/** Answers the first exec with `facts`, and each later one with what `walks` makes of its paths. */
function scripted(facts, walks) {
  return async (_, [, , , , mark, ...args]) => {
    const { rows, exitCode } =
      args.length === 0 ? { rows: facts, exitCode: 0 } : walks(args.filter((arg) => arg.startsWith('/')));
    return { stdout: rows.map((row) => `${[...row, mark].join('\0')}\0`).join(''), stderr: '', exitCode };
  };
}

const FACTS = [
  ['mount', ROOT_MOUNT],
  ['mount', '80 73 0:60 / /nfs rw - nfs4 server:/ rw'],
  ['process', '1', 'S 0', status(33), ''],
  ['done'],
];
const found = (walk, path) => [
  ['stat', path, '41ed 0 0 4096 ?', ''],
  ['step', walk, path, path],
  ['end', walk, 'found', path, 'list'],
];

describe.runIf(process.platform === 'linux')("with this system's shell and tools", () => {
  let top;
  const local =
    (env) =>
    async (_, [, ...args]) => {
      const { stdout, stderr, status } = spawnSync('/bin/sh', args, { encoding: 'utf8', env });
      return { stdout, stderr, exitCode: status };
    };
  beforeAll(() => {
    top = realpathSync(mkdtempSync(join(tmpdir(), 'exec-probe-')));
    mkdirSync(join(top, "-it's $(a)\n*/..2026_01_02_03_04_05.6"), { recursive: true });
    symlinkSync("-it's $(a)\n*", join(top, 'volume'));
    writeFileSync(join(top, 'volume/..2026_01_02_03_04_05.6/key'), 'secret value', { mode: 0o400 });
    symlinkSync('..2026_01_02_03_04_05.6', join(top, 'volume/..data'));
    symlinkSync('..data/key', join(top, 'volume/key'));
    symlinkSync('volume/gone', join(top, 'dangling'));
    symlinkSync('loop', join(top, 'loop'));
  });
  afterAll(() => rmSync(top, { recursive: true }));

  test('follows paths and lists keys, and reads no contents', async () => {
    const names = ['volume', 'volume/key/x', 'volume/no/such', 'dangling/x', 'loop'];
    const { value } = await observe(
      local({ PATH: process.env.PATH }),
      names.map((name) => join(top, name)),
    );
    const [volume, belowFile, missing, dangling, loop] = names.map((name) => value.paths.get(join(top, name)));

    expect(value.mounts.map(({ mountPoint }) => mountPoint)).toContain('/proc');
    expect(value.identities.map(({ uid }) => uid)).toContain(process.getuid());
    expect(volume).toMatchObject({
      resolved: join(top, "-it's $(a)\n*"),
      listing: {
        complete: true,
        entries: [{ name: 'key', link: '..data/key', target: { kind: 'file', mode: 0o400 } }],
      },
    });
    expect(belowFile).toMatchObject({ end: 'missing', parent: { stat: { kind: 'file' } }, absent: ['x'] });
    expect(missing).toMatchObject({ end: 'missing', absent: ['no', 'such'] });
    expect(missing.danglingLink).toBeUndefined();
    expect(dangling).toMatchObject({ absent: ['gone', 'x'], danglingLink: { link: 'volume/gone' } });
    expect(loop.end).toBe('unknown');
    expect(JSON.stringify([...value.paths])).not.toContain('secret value');
  });

  test('runs verbs, also on the way to a missing path, and names programs with their directories', async () => {
    const verbs = [space, layer, { name: 'where', script: 'fact_where() { echo "$1"; }' }];
    const paths = [top, join(top, 'no/such')].map((path) => ({ path, list: false, verbs }));
    const { value } = await observeByExec({ exec: local({ PATH: process.env.PATH }) }, TARGET, paths, 60_000);
    const { answers } = value.paths.get(top);
    expect(space.parse(answers.get('space')).capacityBytes).toBe(statfsSync(top).blocks * statfsSync(top).bsize);
    expect(answers.has('layer')).toBe(false);
    expect(value.paths.get(paths[1].path).answers.get('where')).toEqual([top]);
    expect(value.programs.map(({ directory }) => directory)).toContain(process.cwd());
  });

  test('needs only the shell for mounts and users', async () => {
    const { value } = await observe(local({ PATH: '/nonexistent' }), [top]);
    expect(value.identities.length).toBeGreaterThan(0);
    expect(value.paths.get(top)).toMatchObject({ end: 'unknown', why: expect.stringContaining('no stat') });
  });
});

test('a hang is blamed only on a mount that has a server, and costs no other path', async () => {
  const walks = (paths) => {
    const rows = [];
    for (const [index, path] of paths.entries()) {
      rows.push(['touching', String(index), path === '/link' ? '/nfs' : path]);
      if (/nfs|link|slow/.test(path)) return { rows, exitCode: undefined };
      rows.push(...found(String(index), path));
    }
    return { rows, exitCode: 0 };
  };
  const paths = ['/a', '/link', '/nfs/a', '/nfs/b', '/slow', '/b'];
  const { value } = await observe(scripted(FACTS, walks), paths);
  expect(paths.map((path) => value.paths.get(path).end)).toEqual(['found', 'dead', 'dead', 'dead', 'unknown', 'found']);
});

test('keeps each command within the address that a proxy passes', async () => {
  const answer = scripted(FACTS, (asked) => ({
    rows: asked.flatMap((path, index) => found(String(index), path)),
    exitCode: 0,
  }));
  const sizes = [];
  const exec = (target, command) => {
    sizes.push(new URLSearchParams(command.map((word) => ['command', word])).toString().length);
    return answer(target, command);
  };
  const verbs = [space, layer, diskErrors, serverAccess];
  const paths = Array.from({ length: 100 }, (_, index) => ({ path: `/var/lib/app/${index}`, list: true, verbs }));
  const { value } = await observeByExec({ exec }, TARGET, paths, 60_000);
  expect([...value.paths.values()].filter(({ end }) => end === 'found')).toHaveLength(100);
  expect(Math.max(...sizes)).toBeLessThan(7800);
  expect(sizes.length).toBeLessThan(12);
});

test.each([
  [new ApiError(403, 'cannot get resource "pods/exec"'), 'forbidden', /pods\/exec/],
  [new ApiError(500, 'exec: "sh": executable file not found in $PATH'), 'unsupported', /no shell/],
  [new ApiError(400, 'Upgrade request required'), 'probe-refused', /HTTP 400.*proxy/],
  [new ApiError(502, 'Bad Gateway'), 'probe-refused', /HTTP 502.*proxy/],
  [new ApiError(400, 'container app is not valid for pod web'), 'probe-refused', /not running/],
  [new ApiError(500, 'container not found'), 'probe-refused', /not running/],
])('%s is %s', async (error, reason, why) => {
  expect(await observe(() => Promise.reject(error))).toMatchObject({ reason, why: expect.stringMatching(why) });
});

test('a container that never answers is a timeout', async () => {
  expect(await observe(async () => ({ stdout: '', stderr: '', exitCode: undefined }))).toMatchObject({
    reason: 'probe-timeout',
  });
});

test('no mutation of the output gives half a value', async () => {
  const listing = [
    ['names', '/a', './key'],
    ['entries', '/a', './key//a1ff 0 0 9 ?//'],
    ['link', '/a', './key', '..data/key'],
    ['targets', '/a', './key//81a4 0 0 9 ?//'],
    ['listed', '/a', 'all'],
  ];
  await fc.assert(
    fc.asyncProperty(mutatedRows([...FACTS, ...found('0', '/a'), ...listing]), async (rows) => {
      const result = await observe(
        scripted(rows, () => ({ rows, exitCode: 0 })),
        ['/a'],
      );
      // An exception in the parser would be reported as a failed exec.
      expect(result.reason).not.toBe('probe-refused');
      if (result.state === 'known') expectWholeContainer(result.value);
    }),
    { seed: 5, numRuns: 500 },
  );
});
