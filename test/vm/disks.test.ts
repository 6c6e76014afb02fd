import { beforeAll, expect, test } from 'vitest';
import { accessIn, alarmsIn, guest, podOf, scene } from './support/scene.ts';

const here = scene('disks');
const DISKS = Object.fromEntries(['ext4', 'xfs'].map((name) => [name, { hostPath: { path: `/mnt/${name}` } }]));
const CONTEXT = 'context=system_u:object_r:container_file_t:s0';

beforeAll(async () => {
  await guest(`mkdir -p /mnt/ext4 /mnt/xfs; umount --quiet --lazy /mnt/ext4 /mnt/xfs || true
    mkfs.ext4 -qF /dev/vdc; mount -o errors=remount-ro,${CONTEXT} /dev/vdc /mnt/ext4
    touch /mnt/ext4/file; echo test >/sys/fs/ext4/vdc/trigger_fs_error
    umount /mnt/ext4; mount -o errors=remount-ro,${CONTEXT} /dev/vdc /mnt/ext4; touch /mnt/ext4/file
    mkfs.xfs -qf /dev/vdd; mount -o ${CONTEXT} /dev/vdd /mnt/xfs`);
  await here.space.start(podOf('db', DISKS));
});

test('an error from before the disk was mounted anew raises no alarm', async () => {
  const report = await here.explain('db');
  expect(await here.truthIn('db')).toEqual({ '/m/ext4': 'yes yes', '/m/xfs': 'yes yes' });
  expect(accessIn(report, 'db')).toEqual({ '/m/ext4': 'yes yes', '/m/xfs': 'yes yes' });
  expect(report.findings).toMatchObject([{ rule: 'remounted-read-only', severity: 'info', path: '/m/ext4' }]);
});

test('ext4 and XFS that have stopped are found, though the mount table says rw', async () => {
  await guest('echo test >/sys/fs/ext4/vdc/trigger_fs_error; xfs_io -x -c shutdown /mnt/xfs');
  expect(await here.space.exec('db', 'touch /m/ext4/a; touch /m/xfs/a')).toMatch(/ext4\/a: .*\n.*xfs\/a: /);
  const report = await here.explain('db');
  expect(alarmsIn(report, 'db')).toEqual([
    'dead-mount error /m/xfs: dead: io-error',
    'remounted-read-only error /m/ext4: stopped by an error',
  ]);
  expect(report.mounts[0]).toMatchObject({ effective: 'ro', canWrite: 'no' });
  expect(report.findings.find(({ rule }) => rule === 'dead-mount').notes[0]).toContain('shut down');
});
