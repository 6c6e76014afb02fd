import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { blockDevice, charDevice, directory, fifo, file, link, socket } from '../support/node.ts';
import { hostPath, node, pod, stuck, USER } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const MISMATCH = ['hostpath-type-mismatch error /data'];
const THINGS = {
  Directory: directory(),
  File: file(),
  Socket: socket(),
  CharDevice: charDevice(),
  BlockDevice: blockDevice(),
  none: fifo(),
};
const check = (type, files, version = 'v1.34.3') =>
  probed([stuck(pod(hostPath('/srv/data', type))), node({ version })], { files });

it.each(['Directory', 'DirectoryOrCreate', 'File', 'FileOrCreate', 'Socket', 'CharDevice', 'BlockDevice'])(
  'lets the type %s accept its own kind alone',
  async (type) => {
    for (const [fitting, thing] of Object.entries(THINGS)) {
      expect(alarmsOf(await check(type, { '/srv/data': thing })), fitting).toEqual(
        type.startsWith(fitting) ? [] : MISMATCH,
      );
    }
  },
);

it('says what is really there', async () => {
  const report = await check('File', { '/srv/data': socket() });
  expect(textOf(report, 'hostpath-type-mismatch')).toMatch(/is a socket, not a file.*set type: Socket/s);
});

it('follows links', async () => {
  expect(alarmsOf(await check('File', { '/srv/data': link('real'), '/srv/real': file() }))).toEqual([]);
});

it.each([
  ['v1.18.20', []],
  ['v1.19.0', MISMATCH],
])('judges a socket of the type File on %s', async (version, expected) => {
  expect(alarmsOf(await check('File', { '/srv/data': socket() }, version))).toEqual(expected);
});

it('is unchecked without a probe', async () => {
  const report = await explainManifests([pod(hostPath('/srv/data', 'File'))]);
  expect(uncheckedOf(report, 'hostpath-type-mismatch')).toEqual(['probe-off']);
});

it('says nothing of access to a thing that will never be mounted', async () => {
  const saved = stuck(pod(hostPath('/srv/data', 'Directory'), { security: USER }));
  expect(findingsOf(await probed([saved], { files: { '/srv/data': file(0o600) } }))).toEqual(MISMATCH);
});
