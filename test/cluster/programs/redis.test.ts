import { beforeAll, it } from 'vitest';
import { loadImages } from '../../lab/programs/images.ts';
import { alarmsOf } from '../../support/report.ts';
import { eventually, sharedLab } from '../support/lab.ts';
import { deploy } from '../support/programs.ts';

const lab = sharedLab();
const IMAGE = 'redis:7';
const SAVES = 'test "$(redis-cli save)" = OK';
const TRIES = 'redis-cli save';

beforeAll(() => loadImages(lab, IMAGE));

it.concurrent('cures a server that keeps running and cannot save', async (context) => {
  const securityContext = { runAsUser: 999, runAsGroup: 999 };
  const redis = await deploy(lab, context, IMAGE, { claimAt: '/data', spec: { securityContext } });
  await redis.works(TRIES);
  await redis.logs(/Permission denied/, { crashes: false });
  context.expect(alarmsOf(await redis.audit())).toEqual(['write-failed error /data']);
  await redis.cure(SAVES);
});

it.concurrent.for([
  ['bytes', 'size=4m', 'head -c 5000000 /dev/zero >filler || true', 'is full'],
  ['inodes', 'size=4m,nr_inodes=20', 'touch $(seq 30) || true', 'no free inodes'],
])('tells a lack of %s, and agrees with df', async ([, disk, prepare, words], context) => {
  const { expect } = context;
  const redis = await deploy(lab, context, IMAGE, { claimAt: '/data', disk, prepare });
  await redis.works(TRIES);
  await redis.logs(/No space left/, { crashes: false });
  const row = async (flag: string) => (await redis.works(`df -P ${flag} /data | tail -1`)).split(/\s+/).map(Number);
  const [[, blocks, , free], [, inodes, , inodesFree]] = [await row('-k'), await row('-i')];
  const usage = { capacityBytes: blocks * 1024, availableBytes: free * 1024, inodes, inodesFree };
  for (const probe of ['auto', 'exec']) {
    const report = await redis.explain('--path', '/data/new', `--probe=${probe}`);
    expect(alarmsOf(report)).toEqual(['volume-full error /data']);
    expect(report.findings[0].message).toContain(words);
    expect(report.mounts[0].usage).toEqual(usage);
    expect(report.sharedMemory).toMatchObject([{ usage: { capacityBytes: 64 * 2 ** 20 } }]);
    expect(report.paths).toMatchObject([{ canWrite: 'no' }]);
  }
  // The kubelet measures about once a minute.
  const [{ metadata }] = await redis.items('pods');
  await eventually(async () => {
    const { pods } = JSON.parse(await lab.kubectl(['get', '--raw=/api/v1/nodes/node-1/proxy/stats/summary']));
    expect(pods.find(({ podRef }) => podRef.uid === metadata.uid).volume).toContainEqual(
      expect.objectContaining(usage),
    );
  }, 240_000);
  expect((await redis.explain('--probe=never')).mounts[0].usage).toEqual(usage);
});
