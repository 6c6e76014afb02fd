import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf, uncheckedOf } from '../support/findings.ts';
import { directory, link, socket } from '../support/node.ts';
import { bound, CLAIM, hostPath, node, pod, running } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const RULE = 'host-exposure';
const EXPOSED = ['host-exposure warning /data'];
const review = (...objects) => explainManifests(objects, '--enable', RULE);

it.each([
  '/',
  '/etc',
  '/etc/',
  '/var',
  '/var/lib',
  '/var/lib/kubelet',
  '/var/lib/kubelet/pods',
  '/run',
  '/var/run',
  '/run/containerd',
  '/var/run/docker.sock',
  '/opt/x/crio.sock',
  '/srv/../etc',
])('reports %s', async (path) => {
  expect(findingsOf(await review(pod(hostPath(path))), RULE)).toEqual(EXPOSED);
});

it.each(['/etc/localtime', '/etcd', '/var/log', '/var/lib/kubelet/plugins/csi', '/run/udev', '/running'])(
  'leaves %s unchecked, since it could be a link',
  async (path) => {
    const report = await review(pod(hostPath(path)));
    expect([findingsOf(report, RULE), uncheckedOf(report, RULE).length]).toEqual([[], 1]);
  },
);

it('runs only when it is enabled', async () => {
  expect(findingsOf(await explainManifests([pod(hostPath('/'))]), RULE)).toEqual([]);
});

it('goes by the subPath too', async () => {
  const at = async (path, subPath) => findingsOf(await review(pod(hostPath(path), { mount: { subPath } })), RULE);
  expect(await at('/var', 'log')).toEqual([]);
  expect(await at('/opt', 'docker.sock')).toEqual(EXPOSED);
});

it('says that read-only does not protect a socket', async () => {
  const report = await review(pod(hostPath('/run/docker.sock'), { mount: { readOnly: true } }));
  expect(textOf(report, RULE)).toContain('a read-only mount of a socket is still full access');
});

it('sees through a PersistentVolume', async () => {
  const report = await review(pod(CLAIM), ...bound(hostPath('/var/run')));
  expect(textOf(report, RULE)).toContain('claim data is bound to a PersistentVolume');
});

it('sees through a link on the node, and passes a plain directory', async () => {
  const check = (files) => probed([running(pod(hostPath('/srv/data'))), node()], { files }, { enable: [RULE] });
  const linked = await check({
    '/srv/data': link('/run/containerd'),
    '/run/containerd': directory(),
    '/run/containerd/containerd.sock': socket(),
  });
  expect(textOf(linked, RULE)).toMatch(/exposes \/run\/containerd.*through a link/s);
  const plain = await check({ '/srv/data': directory() });
  expect([findingsOf(plain, RULE), uncheckedOf(plain, RULE)]).toEqual([[], []]);
});
