import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cli, explainManifests } from '../support/cli.ts';

const USER = { runAsUser: 1000, runAsGroup: 2000 };
const app = (volumeMounts, more = {}) => ({ name: 'app', image: 'app', volumeMounts, ...more });
const pod = (spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'it' }, spec });
const secret = (defaultMode) => ({ secret: { secretName: 'creds', defaultMode } });
const CONFIG = { configMap: { name: 'conf' } };
const WRITABLE = { readOnly: false };

/** A pod that mounts one volume. */
const podWith = (source, mount, more = {}) =>
  pod({
    containers: [app([{ name: 'v', mountPath: '/v', ...mount }])],
    volumes: [{ name: 'v', ...source }],
    ...more,
  });

/** Also checks that the report calls a finding fixable exactly when there is a patch. */
async function fix(objects, ...flags) {
  const stdin = [objects].flat();
  const { stdout, stderr, code } = await cli(['fix', '-f', '-', ...flags], { stdin });
  expect(code).toBe(0);
  if (flags.length === 0) {
    const { findings } = await explainManifests(stdin);
    expect(findings.some(({ severity, fixable }) => severity !== 'info' && fixable)).toBe(stdout !== '');
  }
  const spec = stdout ? load(stdout, { schema: YAML11_SCHEMA }).spec : undefined;
  return { stdout, spec, said: stderr.replace(/\s+/g, ' ') };
}

describe('a copy', () => {
  it('is made only for a finding above info, or one that --rule names', async () => {
    expect((await fix(podWith(CONFIG, {}))).stdout).toBe('');
    const { spec } = await fix(podWith(CONFIG, {}), '--rule', 'forced-read-only', '--copy-image', 'mirror/busybox:1');
    expect(spec.initContainers).toMatchObject([{ image: 'mirror/busybox:1' }]);
  });

  it("keeps subPath and the container's user, and holds a Secret in memory", async () => {
    const mounts = [{ name: 'v', mountPath: '/v', subPath: 'key', ...WRITABLE }];
    const { spec } = await fix(podWith(secret(), {}, { containers: [app(mounts, { securityContext: USER })] }));
    expect(spec.containers).toEqual([{ name: 'app', volumeMounts: [{ mountPath: '/v', name: 'writable-v' }] }]);
    expect(spec.volumes).toEqual([{ name: 'writable-v', emptyDir: { medium: 'Memory' } }]);
    expect(spec.initContainers).toMatchObject([{ args: ['/source/key', '/copy/key'], securityContext: USER }]);
  });

  it('is shared by containers of one user, and has valid names of its own', async () => {
    const name = `${'v'.repeat(53)}-${'w'.repeat(9)}`;
    const containers = [1, 1, 2].map((runAsUser, index) =>
      app([{ name, mountPath: '/v', ...WRITABLE }], { name: `c${index}`, securityContext: { runAsUser } }),
    );
    const { spec } = await fix(pod({ containers, volumes: [{ name, ...CONFIG }] }));
    const names = [...spec.volumes, ...spec.initContainers].map((each) => each.name);
    expect(new Set(names).size).toBe(4);
    for (const each of names) expect(each).toMatch(/^[a-z][a-z\d-]{0,61}[a-z\d]$/);
    const [first, second, third] = spec.containers.map(({ volumeMounts }) => volumeMounts[0].name);
    expect([first === second, first === third]).toEqual([true, false]);
  });

  it('keeps what was written to it when its init container runs again', async () => {
    const { spec } = await fix(podWith(CONFIG, WRITABLE, { securityContext: USER }));
    const cwd = mkdtempSync(join(tmpdir(), 'mounts-copy-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const sh = (...args) => execFileSync('sh', args, { cwd, encoding: 'utf8' });
    const [{ command, args }] = spec.initContainers;
    const copy = [...command.slice(1), ...args].map((word) => word.replace(/\/(source|copy)\b/g, '.$&'));
    sh('-ec', 'mkdir -p copy source/..1; echo old >source/..1/.env; ln -s ..1 source/..data');
    sh(...copy);
    sh('-ec', 'echo new >>copy/files/.env');
    sh(...copy);
    expect(sh('-ec', 'ls -A copy/files; cat copy/files/.env source/..1/.env')).toBe('.env\nold\nnew\nold\n');
  });

  it('is made only for the container that -c names', async () => {
    const containers = ['one', 'two'].map((name) => app([{ name: 'v', mountPath: '/v', ...WRITABLE }], { name }));
    const { spec } = await fix(podWith(CONFIG, {}, { containers }), '-c', 'two');
    expect(spec.containers.map(({ name }) => name)).toEqual(['two']);
  });

  it('runs as some user other than root where runAsNonRoot has no uid', async () => {
    const { spec, said } = await fix(podWith(CONFIG, WRITABLE, { securityContext: { runAsNonRoot: true } }));
    expect(spec.initContainers[0].securityContext.runAsUser).toBe(65534);
    expect(said).toContain('writable by any user');
  });

  it("never opens a Secret's files to a user that is not known", async () => {
    const { spec, said } = await fix(podWith(secret(), WRITABLE));
    expect(spec.initContainers[0].command[2]).toContain('chmod -R u+rw');
    expect(said).toContain('belongs to root');
  });
});

describe('modes', () => {
  it('are written in octal, in a list that is replaced whole', async () => {
    const items = [
      { key: 'no', path: '1e3', mode: 400 },
      { key: 'b', path: 'b' },
    ];
    const { stdout, spec } = await fix(podWith({ configMap: { name: 'conf', items } }, { readOnly: true }));
    expect(stdout).toContain('mode: 0400');
    expect(spec.volumes).toEqual([{ name: 'v', configMap: { items: [{ ...items[0], mode: 0o400 }, items[1]] } }]);
  });

  it('stay readable for a user whom the slip let in', async () => {
    const { spec } = await fix(podWith(secret(500), { readOnly: true }, { securityContext: USER }));
    expect(spec).toEqual({
      securityContext: { fsGroup: 2000 },
      volumes: [{ name: 'v', secret: { defaultMode: 0o500 } }],
    });
  });
});

describe('no patch', () => {
  const token = { projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } };
  const claim = { name: 'data', persistentVolumeClaim: { claimName: 'data' } };
  const etcd = podWith(secret(0o400), { readOnly: true }, { securityContext: USER });
  etcd.spec.volumes.push(claim);
  etcd.spec.containers.push(
    app([{ name: 'data', mountPath: '/data' }], { name: 'etcd', command: ['etcd', '--data-dir=/data'] }),
  );

  it.each([
    ['a copy would expire', podWith(token, WRITABLE)],
    ['set runAsUser first', podWith(secret(), WRITABLE, { securityContext: { runAsNonRoot: true } })],
    ['every user read the Secret', podWith(secret(644), { readOnly: true })],
    ['no valid mode in octal', podWith(secret(888), { readOnly: true })],
    ["etcd's data directory", etcd],
    ['Linux pods only', podWith(CONFIG, WRITABLE, { os: { name: 'windows' } })],
    ['missing or repeated', podWith(CONFIG, WRITABLE, { volumes: [CONFIG, CONFIG].map((v) => ({ name: 'v', ...v })) })],
  ])('says "%s"', async (reason, object) => {
    expect(await fix(object)).toMatchObject({ stdout: '', said: expect.stringContaining(reason) });
  });
});

describe('the target', () => {
  const saved = (metadata, spec) => ({
    ...pod({ nodeName: 'node-1', ...spec }),
    metadata: { name: 'it', uid: 'u', ...metadata },
    status: { phase: 'Running' },
  });
  const owned = saved(
    { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'set', uid: 'r', controller: true }] },
    podWith(secret(400), { readOnly: true }).spec,
  );

  it('gets no patch if its template cannot be read', async () => {
    expect(await fix(owned)).toMatchObject({ stdout: '', said: expect.stringContaining('could not be read') });
  });

  it.each([
    ['a mode', podWith(secret(400), { readOnly: true }), podWith(secret(0o400), { readOnly: true })],
    ['a mount', podWith(secret(0o666), {}), podWith(secret(0o666), { readOnly: true })],
    ['a wish to write', podWith(secret(0o666), {}), podWith(secret(0o644), {})],
  ])('has nothing to do where its template has mended %s', async (_, old, { spec }) => {
    const template = { metadata: { labels: { app: 'it' } }, spec };
    const set = { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name: 'set', uid: 'r' }, spec: { template } };
    const objects = [saved(owned.metadata, old.spec), set];
    expect(await fix(objects, 'pod/it')).toMatchObject({
      stdout: '',
      said: expect.stringContaining('has been changed'),
    });
  });

  it('is free of what admission added to a bare Pod', async () => {
    const token = { name: 'kube-api-access-x', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } };
    const mounts = [
      { name: 'v', mountPath: '/v' },
      { name: token.name, mountPath: '/token', readOnly: true },
    ];
    const spec = {
      initContainers: [app([], { name: 'istio-init' }), app([], { name: 'own' })],
      containers: [app(mounts)],
      volumes: [{ name: 'v', configMap: { name: 'conf', defaultMode: 0o666 } }, token],
    };
    const { stdout, spec: patch } = await fix(saved({ annotations: { 'sidecar.istio.io/status': '{}' } }, spec));
    expect(stdout).not.toMatch(/istio|kube-api-access/);
    expect(patch['$setElementOrder/initContainers']).toEqual([{ name: 'copy-v' }, { name: 'own' }]);
  });
});

it('keeps hostile text inside its string and its comment', async () => {
  const mountPath = '/a\nhostPID: true\u0085#\u001b[2J: "';
  const { stdout, spec, said } = await fix(podWith(CONFIG, { mountPath, subPath: '$(HOME)', ...WRITABLE }));
  expect(spec.containers[0].volumeMounts[0].mountPath).toBe(mountPath);
  expect(spec.initContainers[0].args[0]).toBe('/source/$$(HOME)');
  expect((stdout + said).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);

  const unreadable = await fix(podWith(secret(0o400), { mountPath, readOnly: true }, { securityContext: USER }));
  expect(load(unreadable.stdout)).toEqual({ spec: { securityContext: { fsGroup: 2000 } } });
});
