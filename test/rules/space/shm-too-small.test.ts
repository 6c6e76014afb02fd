import { expect, it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { spaceLine } from '../support/insides.ts';
import { directory } from '../support/node.ts';
import { CONFIG, crashing, NFS, pod, running } from '../support/objects.ts';
import { probed, recorded } from '../support/recorded.ts';

const WARNING = 'shm-too-small warning /dev/shm';

it.each([
  'ERROR:  could not resize shared memory segment "/PostgreSQL.1" to 16777216 bytes: No space left on device',
  'ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).',
  "ERROR OSError: [Errno 28] No space left on device: '/dev/shm/job-1'",
])('reads %s', async (log) => {
  const report = await recorded([running(pod(NFS))], { log });
  expect(alarmsOf(report)).toEqual(['shm-too-small error /dev/shm']);
  expect(report.findings[0]).toMatchObject({ actual: '64Mi', fixable: true });
});

it('suspects it after a bus error', async () => {
  expect(alarmsOf(await recorded([crashing(pod(NFS), 135)], { log: '' }))).toEqual([WARNING]);
});

it.each([
  [1000, [WARNING]],
  [60_000, []],
])('judges %d KiB that are free', async (free, expected) => {
  const within = { files: { '/dev/shm': directory() }, printed: { space: [spaceLine({ blocks: 65_536, free })] } };
  const report = await probed([running(pod(CONFIG))], { inside: { mounts: [] }, within });
  expect(alarmsOf(report)).toEqual(expected);
  expect(report.sharedMemory).toMatchObject([{ container: 'app', usage: { availableBytes: free * 1024 } }]);
});

it('advises a larger volume where there is one', async () => {
  const sized = pod({ emptyDir: { medium: 'Memory', sizeLimit: '128Mi' } }, { mount: { mountPath: '/dev/shm' } });
  const { findings } = await recorded([crashing(sized)], { log: 'write /dev/shm/x: no space left on device' });
  expect(findings).toMatchObject([{ actual: '128Mi', fixable: false, help: expect.stringContaining('enlarge') }]);
});
