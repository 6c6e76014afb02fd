import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { output, run } from '../../scripts/tools/process.ts';
import { ApiError } from '../../src/kube/client.ts';
import { CONNECTION_FLAGS } from '../../src/kube/config/flags.ts';
import { loadKubeconfig } from '../../src/kube/config/kubeconfig.ts';
import { shellQuote } from '../../src/shared/text.ts';
import { buildDriver } from '../kube/support/build-driver.ts';
import {
  httpProxy,
  kubeconfig,
  open,
  refuse,
  relay,
  reply,
  scratch,
  serve,
  socksProxy,
} from '../kube/support/servers.ts';
import { API_PORT } from '../lab/services.ts';
import { eventually, sharedLab, startLab } from './support/lab.ts';

const lab = sharedLab();
const port = Number(new URL(lab.server).port);
const keyPairOf = ({ dir }) => ({
  cert: readFileSync(join(dir, 'state/tls.crt'), 'utf8'),
  key: readFileSync(join(dir, 'state/tls.key'), 'utf8'),
});
const pair = keyPairOf(lab);
const cluster = { server: lab.server, 'certificate-authority-data': btoa(pair.cert) };
const admin = loadKubeconfig(lab.kubeconfig, {}).users.get('lab');
const WHOAMI = ['auth', 'whoami', '--output=json'];
const PLUGIN_API = 'client.authentication.k8s.io/v1';
const printing = (status) =>
  `printf %s '${JSON.stringify({ apiVersion: PLUGIN_API, kind: 'ExecCredential', status })}'`;
const plugin = (more = {}) => ({
  exec: { apiVersion: PLUGIN_API, command: './login', interactiveMode: 'Never', ...more },
});
const userIn = ({ code, stdout }) => (code === 0 ? JSON.parse(stdout).status.userInfo : 'failure');

let namespace, driver, account, token;

beforeAll(async () => {
  // Under state/, so that a pod can run it.
  const folder = mkdtempSync(join(lab.dir, 'state/connection-'));
  driver = (await buildDriver(folder)).file;
  namespace = await lab.namespace('connection');
  account = `system:serviceaccount:${namespace}:default`;
  token = (await lab.kubectl(['create', 'token', 'default', '-n', namespace])).trim();
  const programs = ['/usr', '/lib', '/lib64', '/opt/lab', '/lab'];
  await lab.apply(namespace, {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'inside' },
    spec: {
      nodeName: 'node-1',
      // Nothing routes to a Service here, so the pod reaches the API server on its node.
      hostNetwork: true,
      terminationGracePeriodSeconds: 0,
      containers: [
        {
          name: 'main',
          image: 'busybox:1.37',
          env: [
            { name: 'KUBERNETES_SERVICE_HOST', value: '127.0.0.1' },
            { name: 'KUBERNETES_SERVICE_PORT', value: String(API_PORT) },
          ],
          volumeMounts: programs.map((mountPath) => ({ name: basename(mountPath) + mountPath.length, mountPath })),
        },
      ],
      volumes: programs.map((path) => ({ name: basename(path) + path.length, hostPath: { path } })),
    },
  });
  await lab.kubectl(['create', 'role', 'read', '--verb=get', '--resource=configmaps', '-n', namespace]);
  await lab.kubectl(['create', 'rolebinding', 'read', '--role=read', `--user=${account}`, '-n', namespace]);
  return async () => {
    rmSync(folder, { recursive: true });
    await lab.kubectl(['delete', 'namespace', namespace, '--wait=false']);
  };
});

interface Setting {
  files: Record<string, unknown>;
  args?: string[];
  env?: Record<string, string>;
}

/** Files lie in HOME, which is also the working directory. KUBECONFIG is `config` unless set. */
function prepare({ files, args = [], env = {} }: Setting) {
  const cwd = scratch(files);
  const options = { cwd, env: { ...lab.env, HOME: cwd, KUBECONFIG: 'config', ...env } };
  return {
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    options,
    kubectl: () => lab.run([...WHOAMI, ...args], options),
    ours: () => run(process.execPath, [driver, 'whoami', ...args], options),
  };
}

/** Both must be taken for the same user, with the same groups, uid and extras; or both must fail. */
async function expectBoth(setting: Setting, expected: string | RegExp) {
  const { kubectl, ours } = prepare(setting);
  const [theirs, result] = await Promise.all([kubectl(), ours()]);
  expect(userIn(result), result.stderr + theirs.stderr).toEqual(userIn(theirs));
  if (typeof expected === 'string') expect(userIn(result).username, result.stderr).toBe(expected);
  else expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(expected) });
}

/** Another cluster, which calls everyone by the credentials that they sent. */
function otherCluster(tls?) {
  return serve(({ headers }, response) => {
    const username = `other:${headers.authorization ?? ''}:${headers['impersonate-user'] ?? ''}`;
    reply(response, {
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'SelfSubjectReview',
      status: { userInfo: { username } },
    });
  }, tls);
}

test("every one of kubectl's global flags is accepted", async () => {
  const flags = [...(await lab.kubectl(['options'])).matchAll(/^ +(?:-\w, )?--([\w-]+)=/gm)].map(([, name]) => name);
  expect(flags).toContain('kubeconfig');
  expect(Object.keys(CONNECTION_FLAGS)).toEqual(expect.arrayContaining(flags));
});

describe('which cluster', () => {
  test.each([
    ['the first current-context wins', { KUBECONFIG: 'real:other' }, [], true],
    ['in either order', { KUBECONFIG: 'other:real' }, [], false],
    ['the first of a name wins', { KUBECONFIG: 'real:twin' }, [], true],
    ['whichever it is', { KUBECONFIG: 'twin:real' }, [], false],
    ['missing and empty files are skipped', { KUBECONFIG: 'absent::empty:comment:real:other' }, [], true],
    ['one file may choose from another', { KUBECONFIG: 'choice:real:other' }, [], false],
    ['~/.kube/config is the default', { KUBECONFIG: '' }, [], false],
    ['--kubeconfig stands alone', { KUBECONFIG: 'other' }, ['--kubeconfig=real'], true],
    ['--context', { KUBECONFIG: 'real:other' }, ['--context=other'], false],
    ['--cluster and --user', { KUBECONFIG: 'real:other' }, ['--cluster=other', '--user=other'], false],
    ['UTF-16', { KUBECONFIG: 'utf16:other' }, [], true],
    ['the last of a repeated key, the first document', { KUBECONFIG: 'repeated:real:other' }, [], false],
  ])('%s', async (_, env, args, reachesLab) => {
    const elsewhere = { ...cluster, server: (await otherCluster(pair)).url };
    const real = kubeconfig(cluster, admin);
    const other = kubeconfig(elsewhere, { token: 'x' }, {}, 'other');
    const files = {
      real,
      other,
      twin: kubeconfig(elsewhere, { token: 'x' }),
      empty: '',
      comment: '# nothing\n',
      choice: 'current-context: other',
      repeated: 'current-context: main\ncurrent-context: other\n---\ncurrent-context: main\n',
      utf16: Buffer.from(`\ufeff${JSON.stringify(real)}`, 'utf16le'),
      '.kube/config': other,
    };
    await expectBoth({ files, env, args }, reachesLab ? 'admin' : 'other:Bearer x:');
  });

  test('a later entry of the same name adds nothing', async () => {
    const files = {
      a: kubeconfig(cluster, admin),
      b: kubeconfig({ ...cluster, 'tls-server-name': 'x' }, { as: 'eve' }),
    };
    await expectBoth({ files, env: { KUBECONFIG: 'a:b' } }, 'admin');
  });

  test.each(['--context=x', '--cluster=x', '--user=x'])('%s must exist', async (flag) => {
    await expectBoth({ files: { config: kubeconfig(cluster, admin) }, args: [flag] }, /has no \w+ "x"/);
  });

  test('flags alone are enough', async () => {
    const args = ['-s', lab.server, '--certificate-authority=ca', `--token=${token}`];
    await expectBoth({ files: { config: '', ca: pair.cert }, args }, account);
  });

  test('a server may have a path prefix', async () => {
    const front = await serve((request, response) => {
      const [, path] = /^\/k8s\/one(\/api.*)/.exec(request.url) ?? [];
      return path ? relay(request, response, lab.server, path, pair.cert) : refuse(response, 404);
    }, pair);
    await expectBoth(
      { files: { config: kubeconfig({ ...cluster, server: `${front.url}/k8s/one/` }, admin) } },
      'admin',
    );
  });

  test.each([
    ['http://', ''],
    ['', ''],
    ['http://me:p%40ss@', `Basic ${btoa('me:p@ss')}`],
  ])('a server at "%s" gets impersonation but not the credentials', async (start, authorization) => {
    const server = `${start}127.0.0.1:${(await otherCluster()).port}`;
    const files = { config: kubeconfig({ ...cluster, server }, { token: 'x', as: 'eve' }) };
    await expectBoth({ files }, `other:${authorization}:eve`);
  });

  test('kubectl proxy', async () => {
    const proxy = spawn(lab.kubectlPath, ['proxy', '--port=0'], { env: lab.env });
    onTestFinished(() => void proxy.kill());
    const [address] = /127\S+/.exec(String(await once(proxy.stdout, 'data')));
    await expectBoth({ files: { config: kubeconfig({ server: `http://${address}` }) } }, 'admin');
  });

  test('in a pod, without a kubeconfig', async () => {
    await lab.kubectl(['wait', '--for=condition=Ready', 'pod/inside', '-n', namespace, '--timeout=120s']);
    const inPod = (...command) => lab.run(['exec', 'inside', '-n', namespace, '--', ...command]);
    const node = (await lab.onNode('command -v node')).trim();
    const ours = [node, driver.replace(join(lab.dir, 'state'), '/lab')];
    const kubectl = '/opt/lab/kubernetes/kubectl';
    const result = await inPod(...ours, 'whoami');
    expect(userIn(result).username, result.stderr).toBe(account);
    expect(userIn(result)).toEqual(userIn(await inPod(kubectl, ...WHOAMI)));
    for (const command of [
      [...ours, 'whoami'],
      [kubectl, ...WHOAMI],
    ]) {
      expect(userIn(await inPod(...command, `--token=${admin.token}`)).username).toBe('admin');
    }
    const theirs = await inPod(kubectl, 'get', 'configmap/kube-root-ca.crt', '-ojsonpath={.metadata.namespace}');
    expect([(await inPod(...ours, 'namespace')).stdout.trim(), theirs.stdout]).toEqual([namespace, namespace]);
  });
});

describe('TLS', () => {
  const bare = { server: lab.server };
  test.each([
    ['an unknown authority', bare, [], {}, /unknown authority/],
    ["Node's switch is not kubectl's", bare, [], { NODE_TLS_REJECT_UNAUTHORIZED: '0' }, /unknown authority/],
    ['SSL_CERT_FILE', bare, [], { SSL_CERT_FILE: 'ca' }, 'admin'],
    ['no verification', { ...bare, 'insecure-skip-tls-verify': true }, [], {}, 'admin'],
    ['the flag sets the authority aside', cluster, ['--insecure-skip-tls-verify'], {}, 'admin'],
    ['the setting does not', { ...cluster, 'insecure-skip-tls-verify': true }, [], {}, /both a certificate authority/],
    ['the right name', { ...cluster, 'tls-server-name': 'localhost' }, [], {}, 'admin'],
    ['a wrong name', cluster, ['--tls-server-name=wrong'], {}, /for another name/],
    ['--server drops the name', { ...cluster, 'tls-server-name': 'wrong' }, ['-s', lab.server], {}, 'admin'],
  ])('%s', async (_, entry, args, env, expected) => {
    await expectBoth({ files: { config: kubeconfig(entry, admin), ca: pair.cert }, args, env }, expected);
  });
});

describe('as whom', () => {
  const inFiles = { 'client-certificate': 'cert', 'client-key': 'key' };
  const inline = { 'client-certificate-data': btoa(pair.cert), 'client-key-data': btoa(pair.key) };

  test.each([
    ['a certificate', inline, [], 'admin'],
    ['a certificate in files', inFiles, [], 'admin'],
    ['a certificate in flags', {}, ['--client-certificate=sub/cert', '--client-key=sub/key'], 'admin'],
    ['a certificate without a key', { 'client-certificate': 'cert' }, [], /without its key/],
    ['a token file', { tokenFile: 'token' }, [], 'account'],
    ['a token file before a token', { ...admin, tokenFile: 'token' }, [], 'account'],
    ['a token where the file is missing', { ...admin, tokenFile: 'absent' }, [], 'admin'],
    ['a token file even before --token', { tokenFile: 'token' }, [`--token=${admin.token}`], 'account'],
    ['--token before a plugin', plugin(), [`--token=${admin.token}`], 'admin'],
    ['a certificate before a plugin', { ...inline, ...plugin({ command: './absent' }) }, [], 'admin'],
    ['a plugin', plugin(), [], 'account'],
    ["a plugin's certificate", plugin({ command: './certify' }), [], 'admin'],
    ['a missing plugin', plugin({ command: 'no-such-plugin', installHint: 'Get it.' }), [], /not found: Get it/],
    ['a plugin that needs a terminal', plugin({ interactiveMode: 'Always' }), [], /needs a terminal/],
    ['a bad token', { token: 'expired' }, [], /did not accept the credentials/],
    [
      'impersonation',
      { ...admin, as: 'zoë', 'as-uid': '7', 'as-groups': ['a, b', 'c'], 'as-user-extra': { 'x.io/é y': ['1', '2'] } },
      [],
      'zoë',
    ],
    [
      'impersonation in flags',
      { ...admin, as: 'a', 'as-groups': ['old'] },
      ['--as=b', '--as-group=g,h', '--as-group=i', '--as-uid=8'],
      'b',
    ],
    ['a group alone', admin, ['--as-group=g'], /add --as/],
  ])('%s', async (_, user, args, expected) => {
    // Paths are relative to the kubeconfig, which is not in the working directory.
    const files = {
      'sub/config': kubeconfig({ server: lab.server, 'certificate-authority': 'cert' }, user),
      'sub/cert': pair.cert,
      'sub/key': pair.key,
      'sub/token': `${token}\n`,
      'sub/login': `#!/bin/sh\n${printing({ token })}`,
      'sub/certify': `#!/bin/sh\n${printing({ clientCertificateData: pair.cert, clientKeyData: pair.key })}`,
    };
    await expectBoth({ files, args, env: { KUBECONFIG: 'sub/config' } }, expected === 'account' ? account : expected);
  });

  test('a username and password', async () => {
    const config = kubeconfig(
      { ...cluster, server: (await otherCluster(pair)).url },
      { username: 'me', password: 'a' },
    );
    await expectBoth({ files: { config }, args: ['--password=b'] }, `other:Basic ${btoa('me:b')}:`);
  });

  test('a plugin runs once, and is told what kubectl tells it', async () => {
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'x' } }];
    const user = plugin({ provideClusterInfo: true, args: ['a b', '$(x)'], env: [{ name: 'TEAM', value: 'blue' }] });
    const login = `#!/bin/sh\necho "[\\"$1|$2|$TEAM\\", $(printf %s "$KUBERNETES_EXEC_INFO")]" >>runs\n${printing({ token })}`;
    const files = { 'sub/config': kubeconfig({ ...cluster, extensions }, user), 'sub/login': login };
    const { kubectl, ours, read } = prepare({ files, env: { KUBECONFIG: 'sub/config' } });
    await kubectl();
    await ours();
    const [theirs, ...runs] = read('runs')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(theirs[0]).toBe('a b|$(x)|blue');
    expect(runs).toEqual([theirs]);
  });

  test('a plugin can prompt on the terminal', async () => {
    const login = `#!/bin/sh\nprintf 'Code? ' >&2\nread code\n[ "$code" = 1234 ] && ${printing({ token })}`;
    const files = { 'sub/config': kubeconfig(cluster, plugin({ interactiveMode: 'Always' })), 'sub/login': login };
    const { options } = prepare({ files, env: { KUBECONFIG: 'sub/config' } });
    for (const command of [
      [lab.kubectlPath, ...WHOAMI],
      [process.execPath, driver, 'whoami'],
    ]) {
      const args = ['--quiet', '--return', '--command', command.map(shellQuote).join(' '), '/dev/null'];
      const screen = await output('script', args, { ...options, input: '1234\n' });
      expect(screen.match(/Code\? /g)).toHaveLength(1);
      expect(screen).toContain(account);
    }
  });

  test('a token that stops working in the middle of a run is read again', async () => {
    const front = await serve((request, response, count) => {
      if (count > 1 && request.headers.authorization.endsWith(token)) refuse(response, 401);
      else relay(request, response, lab.server, request.url, pair.cert);
    }, pair);
    const folder = scratch({ config: kubeconfig({ ...cluster, server: front.url }, { tokenFile: 'token' }), token });
    const client = await open({ kubeconfig: join(folder, 'config') });
    await expect(client.get('/api/v1/nodes/node-1')).rejects.toMatchObject({ code: 403 });
    writeFileSync(join(folder, 'token'), admin.token);
    expect(await client.get('/api/v1/nodes/node-1')).toMatchObject({ kind: 'Node' });
  });

  test('an expired OIDC token is refreshed once, and kubectl can go on from there', async () => {
    const issuer = await serve((request, response) => {
      const grant = { access_token: 'a', token_type: 'Bearer', id_token: token, refresh_token: 'second' };
      reply(response, request.method === 'GET' ? { token_endpoint: `${issuer.url}/token` } : grant);
    }, pair);
    const config = {
      'client-id': 'kubectl',
      'client-secret': 'x',
      'id-token': `e30.${Buffer.from('{"exp":1}').toString('base64url')}.x`,
      'refresh-token': 'first',
      'idp-issuer-url': issuer.url,
      'idp-certificate-authority-data': btoa(pair.cert),
    };
    const { kubectl, ours, read } = prepare({
      files: { config: kubeconfig(cluster, { 'auth-provider': { name: 'oidc', config } }) },
    });
    for (const program of [ours, kubectl, ours]) expect(userIn(await program()).username).toBe(account);
    expect(issuer.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
    expect(read('config')).toContain('refresh-token: second');
  });
});

describe('proxies', () => {
  const named = { ...cluster, server: 'https://cluster.invalid:6443', 'tls-server-name': 'localhost' };

  async function expectSameUse(proxy, setting: Setting, used = true) {
    const { kubectl, ours } = prepare(setting);
    const theirs = userIn(await kubectl());
    const seen = [...proxy.seen];
    proxy.seen.clear();
    expect(userIn(await ours())).toEqual(theirs);
    expect(theirs).toHaveProperty('username');
    expect([...proxy.seen]).toEqual(seen);
    expect(seen).toHaveLength(used ? 1 : 0);
  }

  test.each([
    ['http', () => httpProxy(port)],
    ['https', () => httpProxy(port, pair)],
    ['socks5', () => socksProxy(port)],
  ])('proxy-url with %s', async (scheme, start) => {
    const proxy = await start();
    const url = scheme === 'socks5' ? proxy.url : proxy.url.replace('//', '//me:p%40ss@');
    await expectSameUse(proxy, { files: { config: kubeconfig({ ...named, 'proxy-url': url }, admin) } });
  });

  // 0.0.0.0 reaches this machine, yet Go does not count it as loopback.
  test.each([
    ['0.0.0.0', '', true],
    ['0.0.0.0', '0.0.0.0/8', false],
    ['0.0.0.0', `x, 0.0.0.0:${port}`, false],
    ['0.0.0.0', '0.0.0.0:1', true],
    ['0.0.0.0', '*', false],
    ['127.0.0.1', '', false],
    ['localhost', '', false],
    ['cluster.invalid', '.cluster.invalid,luster.invalid', true],
  ])('HTTPS_PROXY for %s with NO_PROXY="%s"', async (host, NO_PROXY, used) => {
    const proxy = await httpProxy(port);
    const files = { config: kubeconfig({ ...named, server: `https://${host}:${port}` }, admin) };
    await expectSameUse(proxy, { files, env: { HTTPS_PROXY: proxy.url, NO_PROXY } }, used);
  });

  test('HTTP_PROXY forwards to an http server', async () => {
    const proxy = await httpProxy((await otherCluster()).port);
    const files = { config: kubeconfig({ server: 'http://cluster.invalid' }) };
    await expectSameUse(proxy, { files, env: { HTTP_PROXY: proxy.url } });
  });
});

describe('requests', () => {
  test('429 is tried again', async () => {
    const front = await serve((request, response, count) => {
      if (count <= 4) refuse(response, 429, {}, { 'retry-after': '1' });
      else relay(request, response, lab.server, request.url, pair.cert);
    }, pair);
    await expectBoth({ files: { config: kubeconfig({ ...cluster, server: front.url }, admin) } }, 'admin');
  });

  test('objects come whole, over one connection', async () => {
    const tunnel = await httpProxy(port);
    const config = kubeconfig({ ...cluster, 'proxy-url': tunnel.url }, admin);
    const client = await open({ kubeconfig: join(scratch({ config }), 'config') });
    for (const path of [
      '/api/v1/namespaces/default',
      '/apis/rbac.authorization.k8s.io/v1/clusterroles/view',
      '/version',
    ]) {
      expect(await client.get(path)).toEqual(JSON.parse(await lab.kubectl(['get', `--raw=${path}`])));
    }
    expect(tunnel.sockets).toHaveLength(1);
  });

  test('create, list in pages, watch and delete', async () => {
    const client = await open({ kubeconfig: lab.kubeconfig });
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const names = ['a', 'b', 'c', 'd', 'e'];
    let resourceVersion;
    for (const name of names) {
      const created = await client.create(path, {
        metadata: { name, labels: { paged: 'yes' } },
        data: { k: 'v'.repeat(100_000) },
      });
      resourceVersion = created.metadata.resourceVersion;
    }
    for (const metadataOnly of [false, true]) {
      const seen = [];
      await client.list(path, (items) => seen.push(...items), {
        query: { limit: '2', labelSelector: 'paged' },
        metadataOnly,
      });
      expect(seen.map((item) => [item.metadata.name, 'data' in item])).toEqual(
        names.map((name) => [name, !metadataOnly]),
      );
    }
    await client.delete(`${path}/a`);
    const events = client.lines(path, { query: { watch: 'true', resourceVersion } })[Symbol.asyncIterator]();
    expect(JSON.parse((await events.next()).value)).toMatchObject({ type: 'DELETED' });
    await expect(client.get(`${path}/a`)).rejects.toMatchObject({ code: 404, status: { details: { name: 'a' } } });
    await expect(client.get('/apis/absent.invalid/v1/things')).rejects.toMatchObject({ code: 404 });
  });

  test.each([
    ['with the token that the server offers', (status) => status],
    ['by starting over', (status) => ({ ...status, metadata: {} })],
  ])('a list whose token has expired goes on %s', async (_, edit) => {
    const forgetful = await forgetfulLab();
    const direct = await open({ kubeconfig: forgetful.kubeconfig });
    let expired;
    const front = await serve(async (request, response, count) => {
      if (count !== 3) return reply(response, await direct.get(request.url));
      expired = await eventually(() =>
        direct.get(request.url).then(
          () => expect.unreachable(),
          (error) => error,
        ),
      );
      reply(response, edit(expired.status), expired.code);
    });
    const seen = [];
    const path = '/apis/rbac.authorization.k8s.io/v1/roles';
    const keys = (items) => items.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    const client = await open({ server: front.url, 'request-timeout': '2m' });
    await client.list(path, (items) => seen.push(...keys(items)), { query: { limit: '2' } });
    expect(expired).toMatchObject({ code: 410, status: { metadata: { continue: expect.any(String) } } });
    expect(seen).toEqual(keys(JSON.parse(await forgetful.kubectl(['get', `--raw=${path}`])).items));
  });

  let started;
  beforeAll(() => async () => (await started)?.stop());
  function forgetfulLab() {
    return (started ??= startLab({ apiserverFlags: ['--etcd-compaction-interval=1s', '--watch-cache=false'] }));
  }
});

describe('exec', () => {
  const never = new AbortController().signal;
  const target = (pod = 'inside') => ({ namespace, pod, container: 'main' });
  beforeAll(async () => {
    await lab.kubectl(['wait', '--for=condition=Ready', 'pod/inside', '-n', namespace, '--timeout=120s']);
  });

  test('passes words as they are and gives both outputs and the exit code, through a proxy too', async () => {
    const proxy = await socksProxy(port);
    const config = kubeconfig({ ...cluster, 'proxy-url': proxy.url }, admin);
    const client = await open({ kubeconfig: join(scratch({ config }), 'config') });
    const word = `é &x=1 +%20 '$(id)'\n#`;
    const command = ['sh', '-c', 'printf %s "$1"; echo oops >&2; exit 3', 'sh', word];
    expect(await client.exec(target(), command, never)).toEqual({ stdout: word, stderr: 'oops\n', exitCode: 3 });
    expect(proxy.seen.size).toBe(1);
  });

  test('a missing pod or program is an ApiError', async () => {
    const client = await open({ kubeconfig: lab.kubeconfig });
    await expect(client.exec(target('absent'), ['true'], never)).rejects.toMatchObject({ code: 404 });
    await expect(client.exec(target(), ['/absent'], never)).rejects.toThrow(ApiError);
  });

  test('over a WebSocket it needs the verb get', async () => {
    const asUser = async (verbs) => {
      const name = verbs.replace(',', '-');
      await lab.kubectl(['create', 'role', name, `--verb=${verbs}`, '--resource=pods/exec,pods', '-n', namespace]);
      await lab.kubectl(['create', 'rolebinding', name, `--role=${name}`, `--user=${name}`, '-n', namespace]);
      await eventually(() => lab.kubectl(['auth', 'can-i', 'create', 'pods', `--as=${name}`, '-n', namespace]));
      return (await open({ kubeconfig: lab.kubeconfig, as: name })).exec(target(), ['true'], never);
    };
    await expect(asUser('create')).rejects.toMatchObject({ code: 403, message: expect.stringContaining('cannot get') });
    expect(await asUser('get,create')).toMatchObject({ exitCode: 0 });
  });
});
