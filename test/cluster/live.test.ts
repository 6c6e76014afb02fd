import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SOURCES } from '../declared/validation-cases.ts';
import { admissionFindings, mounting, preset } from '../support/admission.ts';
import { alarmsOf, parseReport } from '../support/report.ts';
import { injectByPolicy, workload } from './support/admission.ts';
import { eventually, sharedLab } from './support/lab.ts';
import { configMap, onNode, pod, podWith, workspace } from './support/pods.ts';

const lab = sharedLab();
const labels = { certs: 'wanted' };
const ANYWHERE = { nodeSelector: undefined };
const scratch = (mountPath, spec = {}) => podWith('web', { emptyDir: {} }, { mount: { mountPath }, spec });
const listOf = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const injected = (report) => admissionFindings(report).map(({ rule, path }) => `${rule} ${path}`);

describe.concurrent('--live', () => {
  let space, removePolicy;
  beforeAll(async () => {
    space = await workspace(lab, 'live');
    removePolicy = await injectByPolicy(lab, space.namespace, space.namespace);
    await space.apply(configMap('present'));
    await lab.onNode(`mkdir -p ${space.directory}`, 'node-1');
  });
  afterAll(() => Promise.all([removePolicy?.(), space?.remove()]));

  const run = (items, ...flags) => {
    const namespace = items.some(({ kind }) => kind === 'Namespace') ? [] : ['-n', space.namespace];
    return lab.mounts(['explain', '--live', '-f', '-', '-o', 'json', ...namespace, ...flags], { input: listOf(items) });
  };
  const live = async (items, ...flags) => parseReport(await run(items, ...flags));
  const onHost = (spec) => podWith('web', { hostPath: { path: space.directory, type: 'Directory' } }, { spec });

  test('shows what admission would add, and creates nothing', async () => {
    const report = await live([configMap('new'), workload('Deployment', scratch('/data'), { labels })]);
    expect(admissionFindings(report)).toMatchObject([
      {
        rule: 'injected-mount',
        path: '/certs',
        notes: expect.arrayContaining([expect.stringContaining(space.namespace)]),
      },
    ]);
    expect(report.summary.pods).toBe(1);
    expect(await space.kubectl('get', 'all,configmaps', '-o', 'name')).not.toMatch(/\/(web|new)/);
  });

  test("does not take the server's defaults for admission's work", async () => {
    // The server drops what is behind a feature gate that is off.
    const projected = { sources: SOURCES.projected.sources.filter((s) => !s.clusterTrustBundle && !s.podCertificate) };
    const sources = Object.entries({ ...SOURCES, projected }).filter(([type]) => type !== 'image');
    const report = await live(sources.map(([type, source]) => podWith(type.toLowerCase(), { [type]: source })));
    expect(report.mounts.filter(({ mountPath }) => mountPath.startsWith('/var/run/secrets'))).toHaveLength(
      sources.length,
    );
    expect(injected(report)).toEqual([]);
  });

  test('tells that admission would stop the pods', async () => {
    const result = await run([workload('Deployment', scratch('/certs'), { labels })]);
    expect(parseReport(result).findings).toMatchObject([
      { rule: 'admission-conflict', severity: 'error', path: '/certs', location: { file: '<stdin>' } },
    ]);
    expect(result.code).toBe(1);
  });

  test('does not blame admission for a template that is invalid by itself', async () => {
    const broken = pod('web', { volumeMounts: [{ name: 'absent', mountPath: '/data' }] });
    expect(alarmsOf(await live([broken]))).toEqual(['invalid-mount error /data']);
    const overlay = { ...workload('Cluster', broken), apiVersion: 'example.com/v1' };
    expect(alarmsOf(await live([overlay]))).toEqual([]);
  });

  test('lets a pod mount a volume that admission adds', async () => {
    const relying = pod('web', { volumeMounts: [{ name: space.namespace, mountPath: '/again' }] });
    expect(alarmsOf(await live([{ ...relying, metadata: { name: 'web', labels } }]))).toEqual([]);
  });

  test('looks references up in the files first, and then in the cluster', async () => {
    const using = (name, key = 'app.conf') => podWith('web', { configMap: { name, items: [{ key, path: 'a' }] } });
    expect(alarmsOf(await live([using('present')]))).toEqual([]);
    expect(alarmsOf(await live([using('absent')]))).toEqual(['missing-source error /data']);
    expect(alarmsOf(await live([using('present', 'new')]))).toEqual(['missing-source error /data']);
    expect(alarmsOf(await live([using('present', 'new'), configMap('present', { new: '' })]))).toEqual([]);
  });

  test('checks host paths on every node that the pod could run on', async () => {
    const report = await live([onHost(ANYWHERE)], '--probe=always');
    expect(report.mounts.filter((m) => m.hostPath).map(({ node, hostPath }) => [node, hostPath.found])).toEqual([
      ['node-1', 'directory'],
      ['node-2', 'missing'],
    ]);
    expect(report.findings.filter(({ severity }) => severity === 'error')).toMatchObject([
      { rule: 'hostpath-missing', nodes: ['node-2'] },
    ]);
  });

  const notOnFirst = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'NotIn', values: ['node-1'] }] };
  const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [notOnFirst] } };
  test.for([
    ['nodeName', { ...ANYWHERE, nodeName: 'node-2' }, ['node-2']],
    ['nodeSelector', onNode('node-1'), ['node-1']],
    ['node affinity', { ...ANYWHERE, affinity: { nodeAffinity } }, ['node-2']],
    ['a selector that no node has', onNode('node-9'), []],
  ])('probes only the nodes that match %s', async ([, spec, nodes]) => {
    const { stdout } = await run([onHost(spec)], '--probe=always', '--print-probe');
    expect(JSON.parse(stdout).items.map((debugPod) => debugPod.spec.nodeName)).toEqual(nodes);
  });

  test('probes no node unless it is told to', async () => {
    expect(JSON.parse((await run([onHost(ANYWHERE)], '--print-probe')).stdout).items).toEqual([]);
    const report = await live([onHost(ANYWHERE)]);
    expect(alarmsOf(report)).toEqual([]);
    expect(report.unchecked).toMatchObject([{ reason: 'probe-off', why: expect.stringContaining('--probe=always') }]);
  });

  test('leaves admission unchecked in a namespace that the files would create', async () => {
    const namespace = `${space.namespace}-new`;
    const trusting = podWith('web', { configMap: { name: 'kube-root-ca.crt' } });
    const report = await live([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { ...trusting, metadata: { name: 'web', namespace } },
    ]);
    expect(alarmsOf(report)).toEqual([]);
    expect(report.unchecked).toMatchObject([
      { why: `a dry run needs namespace ${namespace}, which does not exist yet` },
    ]);
    expect((await lab.run(['get', 'namespace', namespace])).stderr).toContain('NotFound');
  });

  test('lets the default service account stand in for one that the files would create', async () => {
    const report = await live([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'new' } },
      workload('Deployment', scratch('/data', { serviceAccountName: 'new' }), { labels }),
    ]);
    expect(injected(report)).toEqual(['injected-mount /certs']);
    expect(report.unchecked).toMatchObject([
      { what: expect.stringContaining(`service account ${space.namespace}/new`) },
    ]);
  });

  test('leaves admission unchecked for a user who may not create pods', async () => {
    await space.kubectl('create', 'role', 'reader', '--verb=get,list', '--resource=configmaps');
    await space.kubectl('create', 'rolebinding', 'reader', '--role=reader', '--user=reader');
    await eventually(() => space.kubectl('get', 'configmaps', '--as=reader'));
    const report = await live([podWith('web', { configMap: { name: 'absent' } })], '--as=reader');
    expect(alarmsOf(report)).toEqual(['missing-source error /data']);
    expect(report.unchecked).toContainEqual(
      expect.objectContaining({ reason: 'forbidden', why: 'a dry run needs permission to create pods' }),
    );
  });

  test('applies the PodPresets among the files, though the server has none', async () => {
    const cache = preset('cache', mounting('cache', '/cache'));
    expect(injected(await live([cache, scratch('/data')]))).toEqual(['injected-mount /cache']);
    expect(injected(await live([cache, scratch('/cache')]))).toEqual(['admission-conflict /cache']);
  });
});

test('no kind that the server has is taken for a misspelt one', async () => {
  const table = await lab.kubectl(['api-resources', '--no-headers']);
  const objects = table
    .trim()
    .split('\n')
    .map((line) => {
      const [apiVersion, , kind] = line.split(/\s+/).slice(-3);
      return { apiVersion, kind, metadata: { name: 'a' } };
    });
  expect(objects.length).toBeGreaterThan(50);
  expect(await lab.mounts(['audit', '-f', '-'], { input: listOf(objects) })).toMatchObject({ code: 0, stderr: '' });
});

describe('a saved dump', () => {
  let space, dump;
  const saved = async (input, ...args) => parseReport(await lab.mounts([...args, '-f', '-', '-o', 'json'], { input }));
  beforeAll(async () => {
    space = await workspace(lab, 'dump');
    await space.apply([
      configMap('config'),
      workload('Deployment', podWith('web', { configMap: { name: 'config' } }, { spec: onNode('node-2') })),
      podWith('stuck', { hostPath: { path: `${space.directory}/absent`, type: 'Directory' } }),
    ]);
    await space.outcomes(2);
    dump = await space.kubectl('get', 'all,configmaps,nodes,events', '-o', 'yaml');
  });
  afterAll(() => space?.remove());

  test('gives the findings and the nodes that the cluster gives', async () => {
    const [fromDump, fromCluster] = [await saved(dump, 'audit'), await space.audit('--probe=never')];
    const essence = ({ findings }) =>
      findings.map(({ rule, workload, pods, nodes, message }) => ({ rule, workload, pods, nodes, message }));
    expect(alarmsOf(fromDump)).toEqual([expect.stringMatching(/ error \/data$/)]);
    expect(essence(fromDump)).toEqual(essence(fromCluster));
    expect(fromDump.nodes).toEqual(fromCluster.nodes);
    for (const { location } of fromDump.findings)
      expect(dump.split('\n')[location.line - 1]).toMatch(/mountPath|hostPath|path:|type:/);
  });

  test("takes a workload as the target, and its pod's node for the version", async () => {
    const report = await saved(dump, 'explain', 'deploy/web');
    expect(report.nodes).toMatchObject([{ name: 'node-2', kubeletVersion: 'v1.32.3' }]);
    expect(report.summary.pods).toBe(1);
  });

  test('may be JSON, with events of the newer API', async () => {
    const json = await space.kubectl('get', 'all,configmaps,nodes,events.events.k8s.io', '-o', 'json');
    expect(alarmsOf(await saved(json, 'audit'))).toEqual(alarmsOf(await saved(dump, 'audit')));
  });

  test('of pods alone leaves the rest unchecked', async () => {
    const report = await saved(await space.kubectl('get', 'pods', '-o', 'yaml'), 'audit');
    expect(alarmsOf(report)).toEqual([]);
    expect(report.unchecked.map(({ reason }) => reason)).toContain('not-in-files');
  });
});
