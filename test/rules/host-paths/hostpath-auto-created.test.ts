import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, uncheckedOf } from '../support/findings.ts';
import { directory, file, socket } from '../support/node.ts';
import { hostPath, pod, running, stuck } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

it.each([
  ['/run/docker.sock', { '/run/docker.sock': directory() }],
  ['/etc/app.conf', { '/etc/app.conf': directory() }],
  ['/etc/app.conf', {}],
])('warns of an empty directory at %s (%#)', async (path, files) => {
  expect(findingsOf(await probed([stuck(pod(hostPath(path)))], { files }))).toEqual([
    'hostpath-auto-created warning /data',
  ]);
});

it("only notes a runtime's socket beside another's real one", async () => {
  const manifest = pod(hostPath('/run/docker.sock'), {
    also: [[hostPath('/run/crio/crio.sock'), { mountPath: '/crio' }]],
  });
  const files = { '/run/docker.sock': directory(), '/run/crio/crio.sock': socket() };
  expect(findingsOf(await probed([running(manifest)], { files }))).toEqual(['hostpath-auto-created info /data']);
});

it.each([
  ['/etc/app.conf', { '/etc/app.conf': file() }],
  ['/etc/app.conf', { '/etc/app.conf/main': file() }],
  ['/etc/conf.d', { '/etc/conf.d': directory() }],
  ['/srv/data', {}],
])('passes %s (%#)', async (path, files) => {
  expect(findingsOf(await probed([running(pod(hostPath(path)))], { files }))).toEqual([]);
});

it('is unchecked without a probe', async () => {
  const report = await explainManifests([pod(hostPath('/run/docker.sock'))]);
  expect(uncheckedOf(report, 'hostpath-auto-created')).toEqual(['probe-off']);
});
