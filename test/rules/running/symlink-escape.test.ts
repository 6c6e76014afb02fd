import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, uncheckedOf } from '../support/findings.ts';
import { file, link } from '../support/node.ts';
import { hostPath, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const WARNING = ['symlink-escape warning /data'];
const OUTSIDE = { a: link('/mnt/disk/a'), b: link('/mnt/disk/b'), c: file() };

async function holding(path, entries, also?) {
  const files = Object.fromEntries(Object.entries(entries).map(([name, stat]) => [`${path}/${name}`, stat]));
  return findingsOf(await probed([running(pod(hostPath(path), { also }))], { files }));
}

it.each([
  ['most entries lead outside', '/srv/data', OUTSIDE, WARNING],
  ['relative links climb out', '/srv/data', { a: link('../disk/a') }, WARNING],
  ['the links to container logs are mounted alone', '/var/log/containers', { a: link('/var/log/pods/a') }, WARNING],
  ['few entries lead outside', '/srv/data', { a: link('/mnt/a'), b: file(), c: file() }, []],
  ['the links stay inside', '/srv/data', { a: link('c'), b: link('c'), c: file() }, []],
  ['it is a system path', '/etc/ssl/certs', OUTSIDE, []],
])('judges a directory where %s', async (_, path, entries, expected) => {
  expect(await holding(path, entries)).toEqual(expected);
});

it('passes once their directory is mounted too', async () => {
  expect(await holding('/srv/data', OUTSIDE, [[hostPath('/mnt/disk'), { mountPath: '/mnt/disk' }]])).toEqual([]);
});

it('is unchecked without a probe', async () => {
  expect(uncheckedOf(await explainManifests([pod(hostPath())]), 'symlink-escape')).toEqual(['probe-off']);
});
