import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { uncheckedOf } from '../support/findings.ts';
import { directory } from '../support/node.ts';
import { CONFIG, configMap, hostPath, node, pod, refused, stuck } from '../support/objects.ts';
import { probed } from '../support/recorded.ts';

const EMPTY = { emptyDir: {} };
const TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount';
const BLOCKED = ['nested-mount-blocked error /data/inner'];
const nested = (outer, readOnly, inner: object = EMPTY, mount = {}) =>
  pod(outer, { mount: { readOnly }, also: [[inner, { mountPath: '/data/inner', ...mount }]] });

it.each([
  ['a file in a ConfigMap', nested(CONFIG, true, CONFIG, { subPath: 'app.conf' }), BLOCKED],
  ['a directory in a ConfigMap', nested(CONFIG, true), []],
  ['a directory in a read-only emptyDir', nested(EMPTY, true), BLOCKED],
  ['a directory in a writable emptyDir', nested(EMPTY, false), []],
])('judges %s', async (_, manifest, expected) => {
  expect(alarmsOf(await explainManifests([manifest, configMap()]))).toEqual(expected);
});

it('looks for the mount point in a read-only host path', async () => {
  const saved = stuck(nested(hostPath(), true));
  expect(alarmsOf(await probed([saved], { files: { '/srv/data': directory() } }))).toEqual(BLOCKED);
  expect(alarmsOf(await probed([saved], { files: { '/srv/data/inner': directory() } }))).toEqual([]);
  expect(uncheckedOf(await explainManifests([saved]), 'nested-mount-blocked')).toEqual(['probe-off']);
});

it("takes the runtime's word, and absorbs mount-failed", async () => {
  const message = 'error mounting "/x" to rootfs at "/data/inner": mkdir /rootfs/data/inner: read-only file system';
  expect(alarmsOf(await explainManifests([refused(nested(hostPath(), true), message)]))).toEqual(BLOCKED);
});

it.each([
  ['/run/secrets', undefined, [`nested-mount-blocked warning ${TOKEN}`]],
  ['/run/secrets', false, []],
  ['/run/secrets/app', undefined, []],
  ['/var/run/secrets', undefined, []],
])('judges a ConfigMap at %s, with automount %s', async (mountPath, automountServiceAccountToken, expected) => {
  const manifest = pod(CONFIG, { mount: { mountPath }, spec: { automountServiceAccountToken } });
  expect(alarmsOf(await explainManifests([manifest, configMap()]))).toEqual(expected);
});

it.each([
  [undefined, 'warning'],
  ['Enabled', 'error'],
])('under CRI-O, whose crun makes mount points, recursiveReadOnly %s gives %s', async (recursiveReadOnly, severity) => {
  const manifest = pod(EMPTY, {
    mount: { readOnly: true, recursiveReadOnly },
    also: [[EMPTY, { mountPath: '/data/inner' }]],
    spec: { nodeName: 'node-1' },
  });
  const status = { runtimeHandlers: [{ name: '', features: { recursiveReadOnlyMounts: true } }] };
  const report = await explainManifests([manifest, node({ runtime: 'cri-o://1.34.0', status })]);
  expect(alarmsOf(report)).toEqual([`nested-mount-blocked ${severity} /data/inner`]);
});
