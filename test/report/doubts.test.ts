import fc from 'fast-check';
import { expect, it } from 'vitest';
import { charDevice, directory } from '../rules/support/node.ts';
import {
  bound,
  CLAIM,
  CONFIG,
  crashing,
  hostPath,
  NFS,
  pod,
  ROOT_ONLY,
  running,
  stuck,
  USER,
  withStatus,
} from '../rules/support/objects.ts';
import { probed, recorded } from '../rules/support/recorded.ts';

const ended = (base) => withStatus(base, 'Succeeded', { state: { terminated: { reason: 'Completed', exitCode: 0 } } });

it('says why access is unknown for a pod that has ended', async () => {
  const report = await probed([ended(pod(NFS))], {});
  expect(report.mounts).toMatchObject([{ canRead: 'unknown' }]);
  expect(report.unchecked).toMatchObject([{ what: 'access to /data', why: expect.stringContaining('has ended') }]);
});

it('says why access is unknown beside an error that is about something else', async () => {
  const mountPath = '/var/lib/postgresql/data';
  const database = crashing(pod(CLAIM, { mount: { mountPath }, container: { image: 'postgres:16' } }));
  const files = { '/srv/data': directory(0o700), '/srv/data/lost+found': directory(0o700) };
  const log = `initdb: error: directory "${mountPath}" exists but is not empty`;
  const report = await probed([database, ...bound({ local: { path: '/srv/data' } })], { files }, { log });
  expect(report.findings).toMatchObject([{ rule: 'data-directory-refused', severity: 'error' }]);
  expect(report.mounts).toMatchObject([{ canWrite: 'unknown' }]);
  expect(report.unchecked).toMatchObject([{ what: `access to ${mountPath}`, why: expect.stringContaining('user') }]);
});

it('leaves it to the error to say that nothing is there', async () => {
  const report = await probed([stuck(pod(hostPath('/absent', 'Directory')))], { files: {} });
  expect(report.findings).toMatchObject([{ rule: 'hostpath-missing', severity: 'error' }]);
  expect(report.mounts).toMatchObject([{ canRead: 'unknown' }]);
  expect(report.unchecked).toEqual([]);
});

it('gives a reason wherever a mount has an unknown', async () => {
  const volumes = [
    NFS,
    CLAIM,
    CONFIG,
    ROOT_ONLY,
    hostPath(),
    hostPath('/dev/fuse'),
    hostPath('/absent'),
    { emptyDir: {} },
  ];
  const described = { files: { '/srv/data': directory(0o750), '/dev/fuse': charDevice() }, inside: {} };
  const property = fc.asyncProperty(
    fc.constantFrom(...volumes),
    fc.constantFrom(running, stuck, ended),
    fc.constantFrom(undefined, USER, { runAsUser: 0 }),
    fc.constantFrom({}, { 'node-1': described }),
    async (volume, inState, security, nodes) => {
      const { mounts, unchecked, summary } = await recorded([inState(pod(volume, { security }))], { nodes });
      const hasUnknown = JSON.stringify(mounts).includes('"unknown"');
      expect(!hasUnknown || unchecked.length > 0 || summary.error > 0).toBe(true);
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 100 });
});
