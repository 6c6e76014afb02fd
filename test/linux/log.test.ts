import { expect, it } from 'vitest';
import { readLog } from '../../src/linux/log/log.ts';

const findLoggedError = (log: string) => readLog(log, true).errors[0];

function blamed(...lines: string[]) {
  const logged = findLoggedError(`${lines.join('\n')}\n`);
  return logged && `${logged.error} ${logged.paths.find((path) => path.startsWith('/'))}`;
}

it.each([
  'touch: /data/x: Read-only file system',
  "/entrypoint.sh: line 3: can't create /data/x: Read-only file system",
  '/entrypoint.sh: line 3: /data/x: Read-only file system',
  'mkdir: cannot create directory ‘/data/x’: Read-only file system',
  "chown: changing ownership of '/data/x': Read-only file system",
  "cp: cannot create regular file '/data/x': Read-only file system",
  '2024/05/01 10:00:00 open /data/x: read-only file system',
  'nginx: [emerg] mkdir() "/data/x" failed (30: Read-only file system)',
  'java.nio.file.FileSystemException: /data/x: Read-only file system',
  '\u001b[31mFATAL\u001b[0m open /data/x: read-only file system\r',
  '{"level":"fatal","caller":"cmd/main.go:12","error":"open /data/x: read-only file system"}',
  'level=error msg="cannot start" err="open /data/x: read-only file system"',
])('reads %j', (line) => {
  expect(blamed(line)).toBe('read-only /data/x');
});

it.each([
  "mkdir: can't create directory '/data/x': Permission denied",
  'initdb: error: could not change permissions of directory "/data/x": Operation not permitted',
  'FATAL:  could not create lock file "/data/x": Permission denied',
  'java.nio.file.AccessDeniedException: /data/x',
  "System.UnauthorizedAccessException: Access to the path '/data/x' is denied.",
  'Permission denied @ rb_sysopen - /data/x (Errno::EACCES)',
])('reads %j', (line) => {
  expect(blamed(line)).toBe('permission /data/x');
});

it.each(['open /data/my files/x: permission denied', "touch: cannot touch '/data/my files/x': Permission denied"])(
  'keeps the space in %j',
  (line) => {
    expect(blamed(line)).toBe('permission /data/my files/x');
  },
);

it("reads a double-quoted path inside a JSON line's message", () => {
  const line = JSON.stringify({ level: 'fatal', msg: 'mkdir() "/data/x" failed (30: Read-only file system)' });
  expect(blamed(line)).toBe('read-only /data/x');
});

it("reads a single-quoted path inside a JSON line's message", () => {
  const line = JSON.stringify({ level: 'fatal', message: "EROFS: read-only file system, mkdir '/data/x'" });
  expect(blamed(line)).toBe('read-only /data/x');
});

it('reads a path in a JSON field of its own', () => {
  const line = JSON.stringify({
    level: 'fatal',
    path: '/data/x',
    msg: 'cannot start',
    component: 'store',
    error: 'permission denied',
  });
  expect(blamed(line)).toBe('permission /data/x');
});

it('reads past the stack of Go', () => {
  const stack = [
    '',
    'goroutine 1 [running]:',
    'main.open(0xc000012345, {0x1, 0x2})',
    '\t/src/main.go:9 +0x1d',
    'main.main()',
    '\t/src/main.go:5 +0x1d',
    'exit status 2',
  ];
  expect(blamed('panic: open /data/x: permission denied', ...stack)).toBe('permission /data/x');
});

it('reads past the stack of Java', () => {
  const stack = Array.from({ length: 30 }, () => '\tat java.base/java.io.FileOutputStream.open0(Native Method)');
  expect(
    blamed('Caused by: java.io.FileNotFoundException: /data/x (Permission denied)', ...stack, '\t... 12 more'),
  ).toBe('permission /data/x');
});

it('reads the end of a traceback of Python', () => {
  const stack = [
    'Traceback (most recent call last):',
    '  File "/app/main.py", line 1, in <module>',
    '    open(path, "w")',
  ];
  expect(blamed(...stack, "OSError: [Errno 30] Read-only file system: '/data/x'")).toBe('read-only /data/x');
});

it('reads past the fields that Node prints of an uncaught error', () => {
  const fields = [
    '  errno: -30,',
    "  code: 'EROFS',",
    "  syscall: 'open',",
    "  path: '/data/x'",
    '}',
    '',
    'Node.js v22.1.0',
  ];
  const error = ["Error: EROFS: read-only file system, open '/data/x'", '    at Object.openSync (node:fs:573:18) {'];
  expect(blamed(...error, ...fields)).toBe('read-only /data/x');
});

it('passes over an error that the program outlived', () => {
  expect(
    blamed('chown: /data/x: Read-only file system', 'starting', 'listening', 'connecting', 'fatal: no database'),
  ).toBeUndefined();
});

it.each(['', 'listen tcp :80: bind: permission denied', 'GET https://api.example/v1/items: permission denied'])(
  'finds no path in %j',
  (line) => {
    expect(blamed(line)).toBeUndefined();
  },
);

it('keeps only the part of a long line around the error', () => {
  const { line } = findLoggedError(`${'a '.repeat(900)}open /data/x: permission denied${' b'.repeat(900)}`)!;
  expect(line).toMatch(/^….*\/data\/x: permission denied.*…$/);
  expect(line.length).toBeLessThan(250);
});

const ADVICE = Array.from({ length: 25 }, (_, index) => `You can also try step ${index} of the manual`);
const SHUTDOWN = Array.from({ length: 20 }, () => '{"s":"I","msg":"Shutting down"}');

it.each([
  [
    'advice',
    [
      '0 [ERROR] mariadbd: File \'/data/x\' not found (Errcode: 13 "Permission denied")',
      '0 [ERROR] Aborting',
      ...ADVICE,
    ],
  ],
  [
    'a shutdown',
    [
      '{"s":"E","msg":"terminating","attr":{"error":"create_directory: Permission denied: \\"/data/x\\""}}',
      ...SHUTDOWN,
    ],
  ],
  ['a panic', ['ts=1 level=error file=/data/x err="permission denied"', 'a', 'b', 'c', 'panic: no query log']],
])('reads past %s', (_, lines) => {
  expect(blamed(...lines)).toBe('permission /data/x');
});

it('passes over an error before another cause', () => {
  expect(
    blamed('ERROR open /data/x: permission denied', 'a', 'b', 'FATAL dial tcp: connection refused'),
  ).toBeUndefined();
});

it('lets a warning lend its whole path to the error that follows', () => {
  const log = `[Warning] Can't create test file '/data/t' (Errcode: 13)\n[ERROR] Can't write to file './log' (Errcode: 13)`;
  expect(readLog(log, true).errors.map(({ paths }) => paths[0])).toEqual(['./log', '/data/t']);
});
