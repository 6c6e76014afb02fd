import { afterAll, beforeAll, expect, it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { startLab, type Lab } from '../support/lab.ts';
import { configMap, podWith, testSpace } from '../support/pods.ts';

/** These tests add nodes, hang mounts and restart the kubelet, so they have a cluster to themselves. */
let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ apiserverFlags: '--feature-gates=ImageVolume=true', kubeletGates: { ImageVolume: true } });
});
afterAll(() => lab?.stop());

/** A Node object with no kubelet behind it. */
async function addNode(name: string, nodeInfo: object, ready = 'True') {
  const conditions = [{ type: 'Ready', status: ready, lastHeartbeatTime: new Date().toISOString() }];
  const input = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name },
    status: { nodeInfo, conditions },
  });
  await lab.kubectl(['create', '--validate=false', '--filename=-'], { input });
  return { spec: { nodeName: name, nodeSelector: undefined, automountServiceAccountToken: false } };
}

it("takes gates from the flag, else from the kubelet, and knows the runtime's limits", async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const recursive = (recursiveReadOnly: string) => ({ mount: { readOnly: true, recursiveReadOnly } });
  const outcomes = await space.start(
    podWith('image', { image: { reference: 'busybox:1.37', pullPolicy: 'IfNotPresent' } }),
    podWith('git', { gitRepo: { repository: '/nonexistent' } }),
    podWith('enabled', { emptyDir: {} }, recursive('Enabled')),
    podWith('if-possible', { emptyDir: {} }, recursive('IfPossible')),
  );
  expect(outcomes).toEqual({
    image: 'never starts',
    git: 'never starts',
    enabled: 'never starts',
    'if-possible': 'runs',
  });

  const report = await space.audit('--probe=never', '--severity=warning');
  expect(
    report.findings.map(({ pods, rule, severity, actual }) => `${pods.join()} ${rule} ${severity}: ${actual}`),
  ).toEqual([
    'enabled unsupported-feature error: refused',
    'git unsupported-feature error: GitRepoVolumeDriver is off',
    expect.stringMatching(/^image unsupported-feature error: not in containerd 1\./),
    'if-possible unsupported-feature warning: plain ro',
  ]);
  expect(report.nodes[0].gates).toMatchObject({
    ImageVolume: { enabled: true, from: 'kubelet' },
    GitRepoVolumeDriver: { enabled: false, from: 'kubelet' },
  });

  const flagged = await space.explain('image', '--probe=never', '--feature-gates=ImageVolume=false');
  expect(flagged.nodes[0].gates).toEqual({ ImageVolume: { enabled: false, from: 'flag' } });
  expect(flagged.findings[0].actual).toBe('ImageVolume is off');
});

it('asks a kubelet for its gates only when one matters', async (context) => {
  const space = await testSpace(lab, context);
  await space.start(
    configMap('conf'),
    podWith('plain', { configMap: { name: 'conf' } }),
    podWith('git', { gitRepo: { repository: '/nonexistent' } }),
  );
  const requestsFor = async (name: string) =>
    (await lab.mounts(['explain', name, '-n', space.namespace, '--probe=never', '-v', '6'])).stderr;
  context.expect(await requestsFor('plain')).not.toContain('/proxy/');
  context.expect(await requestsFor('git')).toContain('/nodes/node-1/proxy/metrics');
});

it("goes by each node's own kubelet version", async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const modes = {
    'v1.8.8-gke.0': 'rw',
    'v1.8.9+coreos.0': 'ro',
    'v1.9.3': 'rw',
    'v1.9.4': 'ro',
    'v1.11.10-eks-7f15cc': 'ro',
    'v1.30.2+k3s1': 'ro',
  };
  await space.apply(configMap('conf'));
  for (const [index, kubeletVersion] of Object.keys(modes).entries()) {
    await space.apply(
      podWith(`p${index}`, { configMap: { name: 'conf' } }, await addNode(`old-${index}`, { kubeletVersion })),
    );
  }
  const names = Object.keys(modes).map((_, index) => `p${index}`);
  const effective = async (...flags: string[]) =>
    (await space.explain(...names, '--probe=never', ...flags)).mounts.map((mount) => mount.effective);
  expect(await effective()).toEqual(Object.values(modes));
  expect(await effective('--feature-gates=ReadOnlyAPIDataVolumes=false')).toEqual(['rw', 'rw', 'rw', 'rw', 'rw', 'ro']);
  expect(await effective('--kube-version=1.9.3')).toEqual(names.map(() => 'rw'));
});

it('creates no debug pod for a Windows node or one that is not Ready', async (context) => {
  const space = await testSpace(lab, context);
  await space.apply([
    podWith(
      'windows',
      { hostPath: { path: 'C:\\data' } },
      await addNode('windows', { kubeletVersion: 'v1.34.3', operatingSystem: 'windows' }),
    ),
    podWith('down', { hostPath: { path: '/data' } }, await addNode('down', { kubeletVersion: 'v1.34.3' }, 'False')),
  ]);
  const { findings, unchecked } = await space.audit();
  context
    .expect(findings.map(({ rule, severity }) => `${rule} ${severity}`))
    .toEqual(Array(2).fill('unexplained-failure info'));
  context.expect(unchecked.filter(({ rules }) => rules.includes('hostpath-missing'))).toMatchObject([
    { reason: 'probe-refused', node: 'down', why: expect.stringContaining('not Ready') },
    { reason: 'unsupported', node: 'windows', why: expect.stringContaining('Windows') },
  ]);
  context.expect(await space.kubectl('get', 'events')).not.toContain('kubectl-mounts');
});

it('reports a FUSE mount that hangs, and still ends', async (context) => {
  const space = await testSpace(lab, context);
  const path = `${space.directory}/fuse`;
  const daemon = await lab.fuse(`${space.directory}/source`, path);
  await space.start(podWith('it', { hostPath: { path } }));
  await daemon.pause();
  try {
    for (const probe of ['auto', 'exec']) {
      context.expect(alarmsOf(await space.audit(`--probe=${probe}`))).toEqual(['dead-mount error /data']);
    }
  } finally {
    await daemon.resume();
  }
});

it('explains a path that the node has and the kubelet cannot see', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  // The kubelet moves to a mount namespace of its own, in which an empty file system covers the directory.
  await lab.onNode(`mkdir -p ${space.directory}/data; mount --bind ${space.directory} ${space.directory}; mount --make-private ${space.directory}
    kill $(pgrep -x kubelet); while pgrep -x kubelet >/dev/null; do sleep 0.1; done
    setsid unshare --mount --propagation unchanged sh -c 'mount -t tmpfs tmpfs ${space.directory} && exec sh /lab/node-1/kubelet.service' </dev/null >/lab/node-1/kubelet.log 2>&1 &`);
  await space.start(podWith('it', { hostPath: { path: `${space.directory}/data`, type: 'Directory' } }));

  const report = await space.explain('it');
  expect(report.mounts[0].hostPath?.found).toBe('directory');
  expect(report.findings).toMatchObject([{ rule: 'mount-failed', severity: 'error' }]);
  expect(report.findings[0].notes.join()).toContain('runs in a container');
});
