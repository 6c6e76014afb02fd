import { createHash } from 'node:crypto';
import { copyFile, lstat, mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { krewFaults } from '../../scripts/release/krew-rules.ts';
import { output, run } from '../../scripts/tools/process.ts';
import { sharedLab } from './support/lab.ts';
import { buildRelease } from './support/plugin.ts';

const lab = sharedLab();
let folder, manifest, archive, store, env, namespace;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubectl-mounts-release-'));
  namespace = await lab.namespace('release');
  await lab.apply(namespace, WORKLOAD);
  const out = inject('release') || join(folder, 'build');
  if (!inject('release')) await buildRelease(out);
  manifest = load(await readFile(join(out, 'mounts.yaml'), 'utf8'));

  // As krew does: unpack into its store, and link the one executable from its bin folder.
  const [{ uri, bin }] = manifest.spec.platforms;
  archive = join(out, uri);
  store = join(folder, 'store');
  env = { PATH: join(folder, 'bin') };
  await mkdir(store);
  await mkdir(env.PATH);
  await output('tar', ['-xzf', archive, '-C', store]);
  await symlink(join(store, bin), join(env.PATH, 'kubectl-mounts'));
  await lab.kubectl(['wait', '-n', namespace, '--for=condition=Ready', 'pod/web', '--timeout=180s']);
});

afterAll(async () => {
  await rm(folder, { recursive: true, force: true });
  await lab.kubectl(['delete', 'namespace', namespace, '--wait=false']);
});

const WORKLOAD = `
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {app.conf: ""}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: busybox:1.37
      volumeMounts:
        - {name: config, mountPath: /etc/app, readOnly: false}
        - {name: logs, mountPath: /logs}
  volumes:
    - {name: config, configMap: {name: config}}
    - {name: logs, hostPath: {path: /var/log, type: Directory}}
---
apiVersion: v1
kind: Pod
metadata: {name: stuck}
spec:
  containers:
    - {name: app, image: "busybox:1.37", volumeMounts: [{name: data, mountPath: /data}]}
  volumes:
    - {name: data, hostPath: {path: /srv/never-made, type: Directory}}
`;

test("the manifest meets krew's rules and has the archive's digest", async () => {
  expect(krewFaults('mounts.yaml', manifest)).toEqual([]);
  const digest = createHash('sha256')
    .update(await readFile(archive))
    .digest('hex');
  expect(manifest.spec.platforms[0].sha256).toBe(digest);
});

test('the archive holds plain files: the programs and the licences', async () => {
  const names = (await readdir(store)).sort();
  expect(names).toEqual(['LICENSE', 'THIRD_PARTY_NOTICES.txt', 'kubectl-mounts', 'kubectl_complete-mounts']);
  const modes = await Promise.all(names.map(async (name) => (await lstat(join(store, name))).mode & 0o170111));
  expect(modes).toEqual([0o100000, 0o100000, 0o100111, 0o100111]);
  const notices = await readFile(join(store, 'THIRD_PARTY_NOTICES.txt'), 'utf8');
  expect(notices).toMatch(/^yargs \d/m);
  expect(notices).toContain('Copyright Node.js contributors');
});

test('explain probes the node with no Node on the PATH', async () => {
  expect((await run('node', ['--version'], { env })).code).toBe(127);
  const { stdout, stderr, code } = await lab.mounts(['explain', 'web', '-n', namespace, '-ojson'], { env });
  expect(code, stderr).toBe(0);
  const mountAt = (path) => JSON.parse(stdout).mounts.find(({ mountPath }) => mountPath === path);
  expect(mountAt('/etc/app')).toMatchObject({ declared: 'rw', effective: 'ro' });
  expect(mountAt('/logs').hostPath).toMatchObject({ path: '/var/log', found: 'directory' });
});

test('audit prints its table and fails on a missing host path', async () => {
  const { stdout, stderr, code } = await lab.mounts(['audit', namespace], { env });
  expect(code, stderr).toBe(1);
  expect(stdout).toContain('hostpath-missing');
});

test("the user's NODE_OPTIONS do not reach the binary", async () => {
  const { stdout } = await lab.mounts(['--version'], { env: { ...env, NODE_OPTIONS: '--require=/nonexistent.js' } });
  expect(stdout).toContain(manifest.spec.version.slice(1));
});

test("the binary's flags let Node use the compiled code of its own modules", async () => {
  const { stderr } = await lab.mounts(['list', '-n', namespace], { env: { ...env, NODE_DEBUG_NATIVE: 'CODE_CACHE' } });
  expect(stderr).toContain('is accepted');
  expect(stderr).not.toContain('is rejected');
});

test('it prints help, and tells the time of the run and not of the build', async () => {
  expect((await lab.mounts(['explain', '--help'], { env })).stdout).toContain('--probe');
  const before = Math.floor(Date.now() / 1000) * 1000;
  const { stdout } = await lab.mounts(['list', '-n', namespace, '-ojson'], { env });
  expect(Date.parse(JSON.parse(stdout).time)).toBeGreaterThanOrEqual(before);
});

test("it reads the caller's folder, and keeps nothing of the commands that its build ran", async () => {
  await writeFile(join(folder, 'workload.yaml'), WORKLOAD);
  const { stdout, stderr } = await lab.mounts(['list', '-f', 'workload.yaml', '-ojson'], { env, cwd: folder });
  expect(
    JSON.parse(stdout)
      .mounts.map(({ mountPath }) => mountPath)
      .sort(),
    stderr,
  ).toEqual(['/data', '/etc/app', '/logs']);
});

test('kubectl completes through a copy of the completer', async () => {
  await copyFile(join(store, 'kubectl_complete-mounts'), join(env.PATH, 'kubectl_complete-mounts'));
  expect(await lab.kubectl(['__complete', 'mounts', 'expl'], { env })).toMatch(/^explain\b/m);
});
