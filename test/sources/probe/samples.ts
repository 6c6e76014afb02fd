import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { ANSWER_BEGINS, ANSWER_ENDS } from '../../../src/sources/probe/script/program.ts';

export const SETTINGS = { image: 'busybox:1.37', namespace: 'tools', timeoutMs: 60_000 };
export const ROOT_MOUNT = '73 51 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw';

export const QUESTION = {
  hostPaths: [
    { path: '/data', list: true, submounts: true },
    { path: '/link/x', list: false, submounts: false },
  ],
  volumes: [
    { podUid: 'uid', directory: 'config', below: '', list: true },
    { podUid: 'uid', directory: 'unset', below: '', list: false },
  ],
  containers: [{ id: 'abc', paths: [{ path: '/etc', list: false }] }],
};

export function status(id: number, { name = 'app', state = 'S', capabilities = '0000000000000000' } = {}) {
  const ids = `0\t0\t0\t${id}`;
  return `Name:\t${name}\nState:\t${state} (x)\nUid:\t${ids}\nGid:\t${ids}\nGroups:\t${id} \nCapEff:\t${capabilities}\n`;
}

/** An answer to `QUESTION`. Its container is in a user namespace. */
export const ROWS = [
  ['process', 'abc', '900', '12', status(100_033), 'unconfined'],
  [
    'process',
    'abc',
    '800',
    '99',
    status(100_000, { capabilities: '00000000a80425fb' }),
    'system_u:system_r:container_t:s0:c1,c2',
  ],
  ['mount', 'abc', '90 80 0:53 / / rw - overlay overlay rw'],
  ['uids', 'abc', '         0     100000      65536'],
  ['gids', 'abc', '         0     100000      65536'],
  ['file', '1', '41ed', '0', '0', ''],
  ['file', '2', '43ff', '5', '6', ''],
  ['file', '3', 'a1ff', '0', '0', 'gone'],
  ['file', '4', '81a0', '0', '7', ''],
  ['file', '5', 'a1ff', '0', '0', '..data/key'],
  ['file', '6', '41ed', '0', '0', ''],
  ['file', '7', '41ed', '100001', '100002', ''],
  ['label', '4', 'system_u:object_r:etc_t:s0'],
  ['acl', '2'],
  ['step', 'h0', '1', '/'],
  ['step', 'h0', '2', '/data'],
  ['end', 'h0', 'found', '/data', 'list'],
  ['entry', '2', '4', 'a\tb\n%09'],
  ['listed', '2', 'all'],
  ['submount', 'node:80', '/data/nfs'],
  ['step', 'node:80', '1', '/'],
  ['end', 'node:80', 'failed', 'Stale file handle', '/data', '/nfs', '0'],
  ['step', 'h1', '1', '/'],
  ['step', 'h1', '3', '/link'],
  ['end', 'h1', 'failed', 'No such file or directory', '/', '/gone/x', '2'],
  ['step', 'v0', '6', '/pods/uid/config'],
  ['end', 'v0', 'found', '/pods/uid/config', 'list'],
  ['entry', '6', '5', 'key'],
  ['entry', '6', '3', '..data'],
  ['entry', '6', '1', '..2026_01_02_03_04_05.678'],
  ['target', '5', '4'],
  ['listed', '6', 'all'],
  ['end', 'v1', 'absent'],
  ['step', 'c0.0', '7', '/'],
  ['step', 'c0.0', '7', '/etc'],
  ['end', 'c0.0', 'found', '/etc', ''],
  ['mount', 'node', ROOT_MOUNT],
  ['selinux', '1'],
  ['root-label', 'system_u:object_r:root_t:s0'],
];

export function answerOf(rows: string[][]) {
  const escape = (field: string) =>
    field.replace(/[%\t\n]/g, (character) => encodeURIComponent(character).toLowerCase());
  return rows.map((row) => `${row.map(escape).join('\t')}\n`).join('');
}

export function logOf(answer: string) {
  return [
    ANSWER_BEGINS,
    ...gzipSync(answer)
      .toString('base64')
      .match(/.{1,76}/g),
    ANSWER_ENDS,
  ];
}

const isId = (value) => Number.isSafeInteger(value) && value >= 0;
const isText = (value) => typeof value === 'string';
const isTexts = (values) => values.every(isText);
const optional = (value, check) => value === undefined || check(value);
const KINDS = ['directory', 'file', 'socket', 'char-device', 'block-device', 'fifo', 'symlink'];

const isStat = ({ kind, mode, uid, gid, label }) =>
  KINDS.includes(kind) && [mode, uid, gid].every(isId) && mode <= 0o7777 && optional(label, isText);
const isStep = ({ path, stat, link }) => path.startsWith('/') && isStat(stat) && optional(link, isText);
const isEntry = ({ name, stat, target }) => name.length > 0 && isStat(stat) && optional(target, isStat);
const ENDS = {
  found: ({ resolved, stat, listing }) =>
    resolved.startsWith('/') && isStat(stat) && optional(listing, ({ entries }) => entries.every(isEntry)),
  missing: ({ parent, absent, danglingLink }) => isStep(parent) && isTexts(absent) && optional(danglingLink, isStep),
  'left-volume': ({ steps, rest }) => isText(steps.at(-1).link) && isTexts(rest),
  dead: ({ symptom }) => ['hangs', 'stale', 'disconnected', 'io-error'].includes(symptom),
  unknown: ({ why }) => isText(why),
};

export const isWalk = (walk) => walk.steps.every(isStep) && ENDS[walk.end](walk);
export const isMount = (mount) =>
  /^\d+:\d+$/.test(mount.device) &&
  isTexts([mount.root, mount.mountPoint, mount.fileSystem, mount.source, ...mount.options, ...mount.superOptions]) &&
  [mount.deleted, mount.shared, mount.slave].every((flag) => typeof flag === 'boolean');

export function expectWholeContainer({ mounts, identities, paths }) {
  expect(mounts.every(isMount)).toBe(true);
  expect(identities.every(({ uid, gid, groups }) => [uid, gid, ...groups].every(isId))).toBe(true);
  expect([...paths.values()].every(isWalk)).toBe(true);
}
