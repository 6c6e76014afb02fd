import { describe, expect, it } from 'vitest';
import { cli, explainManifests } from '../support/cli.ts';
import { bound, CONFIG, hostPath, node, pod } from '../rules/support/objects.ts';
import { recorded } from '../rules/support/recorded.ts';

const GIT = { gitRepo: { repository: 'https://git.example/app' } };
const IMAGE = { image: { reference: 'models:1' } };
const placed = (volume, mount = {}) => pod(volume, { mount, spec: { nodeName: 'node-1' } });
const flagsFor = (version, gates) => ['--kube-version', version, ...(gates ? ['--feature-gates', gates] : [])];
const severities = ({ findings }) =>
  findings.filter(({ rule }) => rule === 'unsupported-feature').map(({ severity }) => severity);

describe('ReadOnlyAPIDataVolumes', () => {
  const OFF = 'ReadOnlyAPIDataVolumes=false';
  const modeOn = async (version, gates?) =>
    (await explainManifests([pod(CONFIG)], ...flagsFor(version, gates))).mounts[0]?.effective;

  it.each([
    ['1.6', 'rw', 'rw'],
    ['1.7.13', 'rw', 'rw'],
    ['1.7.14', 'ro', 'rw'],
    ['1.8.0', 'rw', 'rw'],
    ['1.8.8', 'rw', 'rw'],
    ['1.8.9', 'ro', 'rw'],
    ['1.9.3', 'rw', 'rw'],
    ['1.9.4', 'ro', 'rw'],
    ['1.9', 'ro', 'rw'],
    ['1.10.0', 'ro', 'rw'],
    ['1.11', 'ro', 'rw'],
    ['1.12.0', 'ro', 'ro'],
    ['1.36', 'ro', 'ro'],
  ])('makes a ConfigMap on %s %s, and %s when set false', async (version, usual, whenOff) => {
    expect([await modeOn(version), await modeOn(version, OFF)]).toEqual([usual, whenOff]);
  });

  it('cannot be turned on before it exists', async () => {
    expect(await modeOn('1.9.3', 'ReadOnlyAPIDataVolumes=true')).toBe('rw');
  });

  it.each([
    ['v1.9.3-gke.0', 'rw'],
    ['v1.9.3+coreos.0', 'rw'],
    ['v1.9.4-gke.1', 'ro'],
    ['v1.30.2-eks-1552ad0', 'ro'],
    ['v1.30.2+k3s1', 'ro'],
  ])("goes by a node's kubelet %s", async (version, effective) => {
    expect((await explainManifests([placed(CONFIG), node({ version })])).mounts).toMatchObject([{ effective }]);
  });

  it('takes the version from the flag before the node', async () => {
    const report = await explainManifests([placed(CONFIG), node()], '--kube-version', '1.9.3');
    expect(report.mounts).toMatchObject([{ effective: 'rw' }]);
  });

  it('says where its value came from', async () => {
    const objects = [placed(CONFIG), node({ version: 'v1.10.5' })];
    const reports = [
      await explainManifests(objects),
      await explainManifests(objects, '--feature-gates', OFF),
      await recorded(objects, { gates: { ReadOnlyAPIDataVolumes: false } }),
    ];
    expect(reports.map(({ nodes }) => nodes[0]?.gates.ReadOnlyAPIDataVolumes)).toEqual([
      { enabled: true, from: 'default' },
      { enabled: false, from: 'flag' },
      { enabled: false, from: 'kubelet' },
    ]);
  });

  it("also guards a claim's readOnly on a hostPath volume", async () => {
    const objects = [pod({ persistentVolumeClaim: { claimName: 'data', readOnly: true } }), ...bound(hostPath())];
    expect((await explainManifests(objects, ...flagsFor('1.10', OFF))).mounts).toMatchObject([{ effective: 'rw' }]);
  });
});

it.each([
  ['1.30', 'ImageVolume=true', ['error']],
  ['1.31', '', ['error']],
  ['1.31', 'ImageVolume=true', []],
  ['1.34', '', ['error']],
  ['1.35', '', []],
  ['1.35', 'ImageVolume=false', ['error']],
  ['1.36', 'ImageVolume=false', []],
])('judges an image volume on %s with "%s"', async (version, gates, expected) => {
  expect(severities(await explainManifests([pod(IMAGE)], ...flagsFor(version, gates)))).toEqual(expected);
});

it.each([
  ['1.32', 'GitRepoVolumeDriver=false', []],
  ['1.33', '', ['error']],
  ['1.35', 'GitRepoVolumeDriver=true', []],
  ['1.36', 'GitRepoVolumeDriver=true', ['error']],
])('judges a gitRepo volume on %s with "%s"', async (version, gates, expected) => {
  expect(severities(await explainManifests([pod(GIT)], ...flagsFor(version, gates)))).toEqual(expected);
});

it.each([
  ['1.29', 'RecursiveReadOnlyMounts=true', 'Disabled'],
  ['1.30', 'RecursiveReadOnlyMounts=false', 'Disabled'],
  ['1.30', 'RecursiveReadOnlyMounts=true', 'Enabled'],
  ['1.31', '', 'Enabled'],
  ['1.32', 'RecursiveReadOnlyMounts=false', 'Disabled'],
  ['1.33', 'RecursiveReadOnlyMounts=false', 'Enabled'],
])('judges a recursive mount on %s with "%s"', async (version, gates, recursiveReadOnly) => {
  const capable = node({ status: { runtimeHandlers: [{ name: '', features: { recursiveReadOnlyMounts: true } }] } });
  const manifest = placed(hostPath(), { readOnly: true, recursiveReadOnly: 'IfPossible' });
  const report = await explainManifests([manifest, capable], ...flagsFor(version, gates));
  expect(report.mounts).toMatchObject([{ recursiveReadOnly }]);
  expect(severities(report)).toEqual(recursiveReadOnly === 'Enabled' ? [] : ['warning']);
});

it.each([
  ['1.9', 'None'],
  ['1.10.2', 'HostToContainer'],
  ['1.10.3', 'None'],
])('takes an unset propagation on %s for %s', async (version, propagation) => {
  expect((await explainManifests([pod(hostPath())], '--kube-version', version)).mounts).toMatchObject([
    { propagation },
  ]);
});

describe('--feature-gates', () => {
  const run = (version, gates) => cli(['explain', '-f', '-', ...flagsFor(version, gates)], { stdin: [pod(CONFIG)] });

  it('names the versions in which an idle gate has an effect', async () => {
    expect((await run('1.12', 'ReadOnlyAPIDataVolumes=false')).stderr).toMatch(/no effect.*1\.9\.4\sto\s1\.11/s);
    expect((await run('1.11', 'ReadOnlyAPIDataVolumes=false')).stderr).toBe('');
  });

  it('passes over other gates, and refuses a near miss', async () => {
    expect(await run('1.35', 'ImageVolumeWithDigest=true,SELinuxMount=false')).toMatchObject({ code: 0, stderr: '' });
    expect(await run('1.35', 'ImageVolumes=true')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean ImageVolume'),
    });
  });
});
