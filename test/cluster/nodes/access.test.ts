import { it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { eventually, sharedLab } from '../support/lab.ts';
import { boundClaim, configMap, pod, podWith, secret, testSpace } from '../support/pods.ts';

const lab = sharedLab();
const asUser = { securityContext: { runAsUser: 1000, runAsGroup: 1000 } };

it.concurrent.for(['always', 'exec'])(
  'follows --path to the check that says no, under --probe=%s',
  async (probe, context) => {
    const { expect } = context;
    const space = await testSpace(lab, context);
    await lab.onNode(`install -d -o 1000 ${space.directory}; cd ${space.directory}
    install -d -o 1000 own; install -d -m 700 closed; install -d -m 777 closed/open; install -d theirs; touch own/roots
    ln -s /etc/app absolute; ln -s own relative`);
    const volumeMounts = [
      { name: 'data', mountPath: '/data' },
      { name: 'conf', mountPath: '/etc/app' },
    ];
    const volumes = [
      { name: 'data', hostPath: { path: space.directory } },
      { name: 'conf', configMap: { name: 'conf' } },
    ];
    await space.start(configMap('conf'), pod('it', { ...asUser, volumeMounts }, { volumes }));

    const expectations = {
      '/data/own/new': undefined,
      '/data/relative/new': undefined,
      '/tmp/new': undefined,
      '/data/own/roots': 'write /data/own/roots',
      '/data/closed/open/new': 'search /data/closed',
      '/data/theirs/new': 'write /data/theirs',
      '/data/absolute/new': 'mount /etc/app',
      '/var/run/new': 'write /run',
    };
    for (const [path, refusal] of Object.entries(expectations)) {
      const [trace] = (await space.explain('it', '--path', path, `--probe=${probe}`)).paths;
      const really = (await space.exec('it', `: >>${path}`)) === '' ? 'yes' : 'no';
      const last = trace.checks.at(-1);
      expect([path, trace.canWrite, last.verdict === 'no' ? `${last.check} ${last.path}` : undefined]).toEqual([
        path,
        really,
        refusal,
      ]);
      if (path === '/data/relative/new')
        expect(trace).toMatchObject({ volume: 'data', nodePath: `${space.directory}/own/new` });
    }
  },
);

it.concurrent("counts the user of a worker, and not only the first process's", async (context) => {
  const space = await testSpace(lab, context);
  const command = ['sh', '-c', 'echo worker:x:1000:1000::/:/bin/sh >>/etc/passwd; su worker -c "sleep 1d" & wait'];
  await space.start(
    podWith('it', { hostPath: { path: space.directory, type: 'DirectoryOrCreate' } }, { container: { command } }),
  );
  await eventually(async () => context.expect(await space.exec('it', 'ps -o user')).toContain('worker'));
  context
    .expect((await space.explain('it')).findings)
    .toMatchObject([{ rule: 'access-denied', severity: 'warning', actual: 'not writable by uid 1000' }]);
});

it.concurrent('tells from the log what a crashing container could not do, with no uid', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const crashes = (script: string, more = {}) => ({ container: { command: ['sh', '-c', script], ...more } });
  const asWorker = (script: string) => `echo w:x:1000:1000::/:/bin/sh >>/etc/passwd; exec su w -c '${script}'`;
  await space.start(
    configMap('conf'),
    secret('creds'),
    podWith(
      'denied',
      { hostPath: { path: space.directory, type: 'DirectoryOrCreate' } },
      crashes(asWorker('mkdir /data/db')),
    ),
    podWith('unreadable', { secret: { secretName: 'creds', defaultMode: 0o400 } }, crashes(asWorker('cat /data/key'))),
    podWith('declared', { emptyDir: {} }, { ...crashes('echo starting; touch /data/x'), mount: { readOnly: true } }),
    podWith('unrelated', { configMap: { name: 'conf' } }, crashes('seq 10; echo password=hunter2; exit 3')),
    podWith('early', { configMap: { name: 'conf' } }, crashes('touch /data/x; seq 30; exit 3')),
  );
  await space.crashed('denied', 'unreadable', 'declared', 'unrelated', 'early');
  const report = await space.audit('--severity=warning');
  expect(report.findings.map(({ pods, rule, severity }) => `${pods.join()} ${rule} ${severity}`)).toEqual([
    'declared write-failed error',
    'denied write-failed error',
    'early write-failed error',
    'unreadable access-denied error',
  ]);
  expect(JSON.stringify(report)).not.toMatch(/hunter2|starting|not-a-real-key/);
});

it.concurrent('finds what a pod refers to and does not have', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  const renamed = { configMap: { name: 'conf', items: [{ key: 'app.conf', path: 'main.conf' }] } };
  const nested = [
    { name: 'data', mountPath: '/data' },
    { name: 'data', mountPath: '/data/extra.conf', subPath: 'app.conf' },
  ];
  await space.start(
    configMap('conf'),
    secret('doomed'),
    podWith('no-map', { configMap: { name: 'absent' } }),
    podWith('no-secret', { projected: { sources: [{ secret: { name: 'absent' } }] } }),
    podWith('optional', { secret: { secretName: 'absent', optional: true } }),
    podWith('renamed', renamed, { mount: { subPath: 'app.conf' } }),
    podWith('unset', { emptyDir: {} }, { mount: { subPathExpr: '$(TENANT)' } }),
    podWith('file-in-map', { configMap: { name: 'conf' } }, { container: { volumeMounts: nested } }),
    podWith('onto-file', { emptyDir: {} }, { mount: { mountPath: '/etc/passwd' } }),
    podWith('bereaved', { secret: { secretName: 'doomed' } }),
  );
  await space.kubectl('delete', 'secret', 'doomed');
  await space.apply([
    podWith('no-claim', { persistentVolumeClaim: { claimName: 'absent' } }),
    boundClaim(space.namespace, 'unbound', {})[1],
    podWith('unbound', { persistentVolumeClaim: { claimName: 'unbound' } }),
  ]);
  await space.unschedulable('no-claim', 'unbound');
  const { findings } = await space.audit('--severity=warning');
  expect(findings.map(({ pods, rule }) => `${pods.join()} ${rule}`)).toEqual([
    'bereaved missing-source',
    'file-in-map nested-mount-blocked',
    'no-claim missing-source',
    'no-map missing-source',
    'no-secret missing-source',
    'onto-file mount-failed',
    'renamed subpath-missing',
    'unbound claim-unbound',
    'unset subpath-missing',
  ]);
});

it.concurrent('names the holder of a ReadWriteOncePod claim', async (context) => {
  const space = await testSpace(lab, context);
  const source = { persistentVolumeClaim: { claimName: 'data' } };
  const volume = { hostPath: { path: space.directory, type: 'DirectoryOrCreate' } };
  await space.start(
    ...boundClaim(space.namespace, 'data', volume, { accessModes: ['ReadWriteOncePod'] }),
    podWith('holder', source),
  );
  await space.apply(podWith('waiter', source));
  await space.unschedulable('waiter');
  const report = await space.explain('waiter');
  context.expect(alarmsOf(report)).toEqual(['claim-contention error /data']);
  context.expect(report.findings[0].message).toContain('holder on node-1');
});

it.concurrent(
  'reports a FUSE mount whose daemon was killed, also after the node has mounted it anew',
  async (context) => {
    const { expect } = context;
    const space = await testSpace(lab, context);
    const [source, path] = [`${space.directory}/source`, `${space.directory}/fuse`];
    const first = await lab.fuse(source, path);
    await space.start(podWith('it', { hostPath: { path } }));
    expect(alarmsOf(await space.audit())).toEqual([]);

    await first.kill();
    for (const probe of ['auto', 'exec'])
      expect(alarmsOf(await space.audit(`--probe=${probe}`))).toEqual(['dead-mount error /data']);

    await lab.onNode(`umount --lazy ${path}`);
    const second = await lab.fuse(source, path);
    context.onTestFinished(() => second.kill());
    expect(await space.exec('it', 'ls /data')).toContain('not connected');
    expect(alarmsOf(await space.audit())).toEqual(['dead-mount error /data']);
  },
);

it.concurrent('explains a program that may not run, chown, remove or reach a file', async (context) => {
  const space = await testSpace(lab, context);
  await lab.onNode(`install -d ${space.directory}; cd ${space.directory}
    install -d -m 700 hidden; install -d hidden/open; touch hidden/open/file; install -o 1000 /dev/null own`);
  const runs = (...command: string[]) => ({ container: { command, ...asUser } });
  const host = { hostPath: { path: space.directory } };
  await space.start(
    configMap('scripts', { 'run.sh': '#!/bin/sh' }),
    podWith('chown', { emptyDir: {} }, runs('chown', '5', '/data')),
    podWith('reach', host, runs('cat', '/data/hidden/open/file')),
    podWith('remove', host, runs('rm', '/data/own')),
    podWith('run', { configMap: { name: 'scripts' } }, runs('/data/run.sh')),
  );
  await space.crashed('chown', 'reach', 'remove', 'run');
  const { findings } = await space.audit('--severity=warning');
  context
    .expect(findings.map(({ pods, rule, actual }) => `${pods.join()} ${rule}: ${actual}`))
    .toEqual([
      'chown write-failed: not its owner',
      'reach access-denied: not readable by uid 1000',
      'remove write-failed: permission denied',
      'run access-denied: not executable',
    ]);
});

it.concurrent('sees that a link now leads elsewhere, or that the node has mounted over the path', async (context) => {
  const { expect } = context;
  const space = await testSpace(lab, context);
  await lab.onNode(
    `install -d -m 777 ${space.directory}/covered; cd ${space.directory}; touch v1 v2; ln -s v1 current`,
  );
  await space.start(
    podWith('linked', { hostPath: { path: `${space.directory}/current` } }),
    podWith(
      'covered',
      { hostPath: { path: `${space.directory}/covered`, type: 'DirectoryOrCreate' } },
      { container: asUser },
    ),
  );
  expect(alarmsOf(await space.audit())).toEqual([]);
  await lab.onNode(`cd ${space.directory}; ln -sfn v2 current; mount -t tmpfs -o mode=700 tmpfs covered`);
  expect(alarmsOf(await space.audit())).toEqual(['stale-bind warning /data', 'stale-bind warning /data']);
});

it.concurrent('blames the unbound claim of a pinned pod, and not its other volumes', async (context) => {
  const space = await testSpace(lab, context);
  const source = { persistentVolumeClaim: { claimName: 'unbound' } };
  await space.apply([
    boundClaim(space.namespace, 'unbound', {})[1],
    podWith('it', source, { spec: { nodeName: 'node-1' } }),
  ]);
  await space.outcomes();
  context.expect(alarmsOf(await space.audit('--probe=never'))).toEqual(['claim-unbound error /data']);
});
