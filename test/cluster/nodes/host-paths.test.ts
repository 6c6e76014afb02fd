import { it } from 'vitest';
import { shellQuote } from '../../../src/shared/text.ts';
import { alarmsOf } from '../../support/report.ts';
import { eventually, sharedLab } from '../support/lab.ts';
import { boundClaim, onNode, pod, podWith, testSpace } from '../support/pods.ts';

const lab = sharedLab();

it.concurrent('checks paths with odd characters, and creates none', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const names = ['two words', `it's "quoted"`, '$(touch pwned)', '$$HOME', '`id`', 'café', 'new\nline', '-rf', 'glob*'];
  const [present, absent] = ['present', 'absent'].map((side) =>
    names.map((name) => `${space.directory}/${side}/${name}`),
  );
  await lab.onNode(`mkdir -p ${space.directory}/absent ${present.map(shellQuote).join(' ')}`);
  const paths = [...present, ...absent];
  const volumes = paths.map((path, index) => ({ name: `v${index}`, hostPath: { path, type: 'Directory' } }));
  await space.start(
    pod('odd', { volumeMounts: volumes.map(({ name }) => ({ name, mountPath: `/${name}` })) }, { volumes }),
  );

  const report = await space.explain('odd');
  expect(report.mounts.flatMap(({ hostPath }) => (hostPath ? [[hostPath.path, hostPath.found]] : []))).toEqual(
    paths.map((path) => [path, present.includes(path) ? 'directory' : 'missing']),
  );
  expect(report.findings.map(({ rule }) => rule)).toEqual(absent.map(() => 'hostpath-missing'));
  expect(await lab.onNode(`ls -A ${space.directory}/absent`)).toBe('');

  // The advice is safe to paste.
  await lab.onNode(`cd ${space.directory}\n${report.findings.map(({ nodeCommand }) => nodeCommand).join('\n')}`);
  expect((await space.explain('odd')).mounts.filter(({ hostPath }) => hostPath?.found === 'directory')).toHaveLength(
    paths.length,
  );
  expect(await lab.onNode(`ls ${space.directory}`)).toBe('absent\npresent\n');
});

it.concurrent('gives the kind, mode, owner and link target of a path, also behind a claim', async (context) => {
  const space = await testSpace(lab, context);
  const { directory, namespace } = space;
  await lab.onNode(`install -d -m 2750 -o 12 -g 34 ${directory}/real && ln -s ${directory}/real ${directory}/link`);
  await space.start(
    podWith('inline', { hostPath: { path: `${directory}/link` } }),
    ...boundClaim(namespace, 'gone', { local: { path: `${directory}/gone` } }),
    podWith('claimed', { persistentVolumeClaim: { claimName: 'gone' } }),
  );
  const report = await space.explain('inline', 'claimed');
  context
    .expect(report.mounts.filter(({ hostPath }) => hostPath))
    .toMatchObject([
      { claim: 'gone', persistentVolume: `${namespace}-gone`, sourceType: 'local', hostPath: { found: 'missing' } },
      { hostPath: { found: 'directory', linkTarget: `${directory}/real`, mode: '02750', uid: 12, gid: 34 } },
    ]);
  context.expect(alarmsOf(report)).toEqual(['hostpath-missing error /data']);
});

it.concurrent(
  "says that a running pod will fail at its next start, and that a mended one's events are history",
  async (context) => {
    const { expect } = context;
    const space = await testSpace(lab, context);
    const path = `${space.directory}/data`;
    expect(await space.start(podWith('it', { hostPath: { path, type: 'Directory' } }))).toEqual({ it: 'never starts' });
    await lab.onNode(`mkdir -p ${path}`);
    await space.kubectl('wait', '--for=condition=Ready', 'pod/it', '--timeout=150s');
    expect((await space.audit()).findings).toEqual([]);

    await lab.onNode(`rmdir ${path}`);
    const { findings } = await space.audit();
    expect(findings).toMatchObject([{ rule: 'hostpath-missing', severity: 'error' }]);
    expect(findings[0].notes.join()).toContain('next start');
  },
);

it.concurrent('finds a mount that a link on its way has moved', async (context) => {
  const space = await testSpace(lab, context);
  await lab.onNode(`mkdir -p ${space.directory}; touch ${space.directory}/tool`);
  await lab.onNode(`mkdir ${space.directory}/real; ln -s real ${space.directory}/link`);
  const volumeMounts = [
    { name: 'outer', mountPath: '/outer' },
    { name: 'tool', mountPath: '/outer/link/tool', readOnly: true },
  ];
  const volumes = [
    { name: 'outer', hostPath: { path: space.directory } },
    { name: 'tool', hostPath: { path: `${space.directory}/tool` } },
  ];
  await space.start(pod('it', { volumeMounts }, { volumes }));
  const { mounts, unchecked } = await space.explain('it');
  context.expect(mounts[1]).toMatchObject({ effective: 'ro', basis: 'observed' });
  context.expect(unchecked).toEqual([]);
});

it.concurrent("judges etcd's data directory by its version, wherever it is", async (context) => {
  const space = await testSpace(lab, context);
  const versions = { '3.4.9': 'warning', '3.4.10': 'error', '3.4.13': 'warning' };
  const imageOf = (version: string) => `registry.example/etcd:${version}-0`;
  await lab.image(Object.keys(versions).map(imageOf), 'node-1');
  await lab.onNode(`install -d -m 700 ${space.directory}/private; install -d -m 770 ${space.directory}/group`);
  const etcd = (name: string, version: string, dataDirectory = '/data') =>
    podWith(
      name,
      { hostPath: { path: `${space.directory}/${name}`, type: 'DirectoryOrCreate' } },
      { container: { image: imageOf(version), env: [{ name: 'ETCD_DATA_DIR', value: dataDirectory }] } },
    );
  await space.start(
    ...Object.keys(versions).map((version) => etcd(`v${version}`, version)),
    etcd('private', '3.4.10'),
    etcd('group', '3.4.13'),
    etcd('beneath', '3.4.10', '/data/member'),
    podWith(
      'other',
      { hostPath: { path: `${space.directory}/var/lib/etcd`, type: 'DirectoryOrCreate' } },
      { mount: { mountPath: '/var/lib/etcd' } },
    ),
  );
  const { findings } = await space.audit();
  context
    .expect(Object.fromEntries(findings.map(({ pods, rule, severity }) => [pods[0], `${rule} ${severity}`])))
    .toEqual({
      ...Object.fromEntries(
        Object.entries(versions).map(([version, severity]) => [`v${version}`, `data-directory-mode ${severity}`]),
      ),
      group: 'data-directory-mode info',
    });
});

it.concurrent('sees that mountOptions [ro] holds under runc 1.1 and not under runc 1.4', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  for (const node of ['node-1', 'node-2']) {
    await lab.onNode(`mkdir -p ${space.directory}`, node);
    await space.start(
      ...boundClaim(space.namespace, node, { local: { path: space.directory }, mountOptions: ['ro'] }, { node }),
      podWith(
        node,
        { persistentVolumeClaim: { claimName: node } },
        { spec: { ...onNode(node), automountServiceAccountToken: false } },
      ),
    );
  }
  expect(await space.exec('node-1', 'touch /data/x')).toContain('Read-only');
  expect(await space.exec('node-2', 'touch /data/x')).toBe('');

  const report = await space.explain('node-1', 'node-2');
  expect(report.mounts).toMatchObject([
    { effective: 'ro', basis: 'observed', cause: 'mount-option', canWrite: 'no' },
    { effective: 'rw', basis: 'observed', canWrite: 'yes' },
  ]);
  expect(alarmsOf(report)).toEqual(['forced-read-only warning /data', 'not-read-only warning /data']);

  const blind = await space.explain('node-1', 'node-2', '--probe=never');
  expect(blind.mounts.map(({ effective }) => effective)).toEqual(['unknown', 'unknown']);
  expect(blind.findings).toEqual([]);
  expect(blind.unchecked[0]).toMatchObject({ reason: 'probe-off' });
});

it.concurrent('finds a wrongly labelled file of a static pod on its node alone', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const path = `/etc/kubernetes/${space.namespace}`;
  const manifest = podWith(
    'api',
    { hostPath: { path } },
    { mount: { readOnly: true }, spec: { nodeSelector: undefined } },
  );
  const file = `/etc/kubernetes/manifests/${space.namespace}.json`;
  const label = (type: string) => `setfattr -n security.selinux -v system_u:object_r:${type}:s0`;
  for (const [node, type] of [
    ['node-1', 'container_file_t'],
    ['node-2', 'user_tmp_t'],
  ]) {
    context.onTestFinished(async () => {
      await lab.onNode(`rm -f ${file}`, node);
    });
    const json = JSON.stringify({ ...manifest, metadata: { name: 'api', namespace: space.namespace } });
    await lab.onNode(
      `mkdir ${path}; cd ${path}; touch ca.crt ca.key; ${label('container_file_t')} . ca.crt; ${label(type)} ca.key; echo ${shellQuote(json)} >${file}`,
      node,
    );
  }
  await space.outcomes(2);

  const { findings } = await space.audit();
  const place = { workload: 'StaticPod/api', pods: ['api-node-2'], nodes: ['node-2'] };
  expect(findings).toMatchObject([
    { rule: 'node-drift', severity: 'warning', ...place },
    { rule: 'selinux-label', severity: 'info', ...place, nodeCommand: `chcon -R -t container_file_t -l s0 ${path}` },
  ]);
  expect(findings[1].notes.join('\n')).toMatch(
    /ca\.key is labelled \S+user_tmp_t.*on node-1 it is \S+container_file_t.*restarting the kubelet/s,
  );
});

it.concurrent("compares a failing pod's host path with a healthy replica's, outside the selection", async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  await lab.onNode(`install -d -o 1000 ${space.directory}`);
  await lab.onNode(`install -d ${space.directory}`, 'node-2');
  const container = {
    command: ['sh', '-c', 'touch /data/x && sleep 1d'],
    securityContext: { runAsUser: 1000, runAsGroup: 1000 },
  };
  const { spec } = podWith(
    '',
    { hostPath: { path: space.directory } },
    { container, spec: { nodeSelector: undefined } },
  );
  const labels = { app: 'agent' };
  await space.apply({
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'agent' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const failing = await eventually(async () => {
    const outcomes = await space.outcomes(2);
    expect(new Set(Object.values(outcomes))).toEqual(new Set(['runs', 'crashes']));
    return Object.keys(outcomes).find((name) => outcomes[name] === 'crashes');
  });
  await space.crashed(failing);

  const report = await space.explain(failing);
  expect(alarmsOf(report)).toEqual(['write-failed error /data', 'node-drift warning /data']);
  expect(report.findings[0].nodeCommand).toBe(`chown 1000 ${space.directory}`);
  expect(report.summary.pods).toBe(1);

  const limited = await space.audit('--max-nodes=1');
  expect(limited.unchecked).toMatchObject([{ reason: 'max-nodes', node: 'node-1' }]);
});

it.concurrent.for([
  ['Pod Security', ['label', 'namespace', 'NS', 'pod-security.kubernetes.io/enforce=baseline'], [], /--probe/],
  ['a quota', ['create', 'quota', 'one', '--hard=pods=1'], [], /quota/],
  ['an image that will not pull', ['version'], ['--probe-image=registry.invalid/absent:1'], /--probe-image/],
] as const)('still explains a stuck pod when %s stops the debug pod', async ([, command, flags, why], context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  await space.start(podWith('it', { hostPath: { path: space.directory, type: 'Socket' } }));
  await space.kubectl(...command.map((word) => word.replace('NS', space.namespace)));
  await space.quotaCounted();
  if (command[0] === 'label')
    await eventually(() =>
      expect(space.kubectl('run', 'trial', '--image=a', '--privileged', '--dry-run=server')).rejects.toThrow(
        'PodSecurity',
      ),
    );
  const report = await space.explain('it', ...flags);
  expect(report.findings).toMatchObject([
    { rule: 'mount-failed', notes: [expect.stringContaining('is not a socket file')] },
  ]);
  expect(report.unchecked).toMatchObject([
    {
      reason: 'probe-refused',
      node: 'node-1',
      rules: expect.arrayContaining(['hostpath-missing']),
      why: expect.stringMatching(why),
    },
  ]);
});

it.concurrent('fails --strict when Pod Security refuses --probe=always, though no rule missed it', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  await space.start(pod('it', {}, { automountServiceAccountToken: false }));
  await space.kubectl('label', 'namespace', space.namespace, 'pod-security.kubernetes.io/enforce=baseline');
  await eventually(() =>
    expect(space.kubectl('run', 'trial', '--image=a', '--privileged', '--dry-run=server')).rejects.toThrow(
      'PodSecurity',
    ),
  );
  const { code, stdout } = await lab.mounts(['audit', space.namespace, '--probe=always', '--strict']);
  expect([code, stdout]).toEqual([3, expect.stringMatching(/unchecked: .*node-1.*Pod\s+Security/s)]);
});

it.concurrent('reads the events of a stuck static pod, which are not filed under its mirror', async (context) => {
  const space = await testSpace(lab, context);
  const manifest = podWith(
    'it',
    { hostPath: { path: space.directory, type: 'Directory' } },
    { spec: { nodeSelector: undefined } },
  );
  const file = `/etc/kubernetes/manifests/${space.namespace}.json`;
  context.onTestFinished(async () => {
    await lab.onNode(`rm -f ${file}`);
  });
  await lab.onNode(
    `echo ${shellQuote(JSON.stringify({ ...manifest, metadata: { name: 'it', namespace: space.namespace } }))} >${file}`,
  );
  await space.outcomes();

  context
    .expect((await space.audit('--probe=never')).findings)
    .toMatchObject([{ rule: 'mount-failed', workload: 'StaticPod/it' }]);
});
