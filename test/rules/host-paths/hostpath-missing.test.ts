import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { directory, file, link, mounted } from '../support/node.ts';
import { bound, CLAIM, hostPath, pod, running, stuck } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const typed = (type, path = '/srv/data') => stuck(pod(hostPath(path, type)));
const PARENT = { files: { '/srv': directory() } };

it.each([
  ['Directory', PARENT, /needs a directory/],
  ['File', PARENT, /needs a file/],
  ['Socket', PARENT, /needs a socket/],
  ['FileOrCreate', {}, /does not create parent/],
  ['DirectoryOrCreate', { files: { '/srv/data': link('/gone') } }, /link to \/gone/],
  ['DirectoryOrCreate', { files: { '/srv': file() } }, /\/srv is a file/],
  ['DirectoryOrCreate', { ...PARENT, mounts: [mounted('/srv', { options: ['ro'] })] }, /read-only on the node/],
  [undefined, { ...PARENT, mounts: [mounted('/srv', { superOptions: ['ro'] })] }, /read-only on the node/],
])('reports the type %s, where nothing can be created (%#)', async (type, described, cause) => {
  const report = await probed([typed(type)], described);
  expect(alarmsOf(report)).toEqual(['hostpath-missing error /data']);
  expect(textOf(report, 'hostpath-missing')).toMatch(cause);
});

it.each([undefined, 'DirectoryOrCreate', 'FileOrCreate'])('passes the type %s, which creates it', async (type) => {
  expect(findingsOf(await probed([typed(type)], PARENT))).toEqual([]);
});

it('follows a claim to a local volume', async () => {
  const report = await probed([stuck(pod(CLAIM)), ...bound({ local: { path: '/srv/data' } })], PARENT);
  expect(findingsOf(report)).toEqual(['hostpath-missing error /data']);
});

it('says that a running pod will fail at its next start', async () => {
  const inside = { mounts: [mounted('/data', { deleted: true })] };
  const report = await probed([running(pod(hostPath('/srv/data', 'File')))], { ...PARENT, inside });
  expect(findingsOf(report)).toEqual(['hostpath-missing error /data']);
  expect(textOf(report, 'hostpath-missing')).toContain('next start');
});

it('is unchecked without a probe', async () => {
  expect(uncheckedOf(await explainManifests([typed('Directory')]), 'hostpath-missing')).toEqual(['probe-off']);
});
