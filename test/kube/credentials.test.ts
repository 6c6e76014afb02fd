import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Credentials } from '../../src/kube/auth/credentials.ts';
import { chooseLogin } from '../../src/kube/auth/login.ts';
import { resolveTarget } from '../../src/kube/config/target.ts';
import { kubeconfig, scratch } from './support/servers.ts';

const apiVersion = 'client.authentication.k8s.io/v1';
const printing = (status) => `echo '${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}'`;

async function withPlugin(script, entry = {}, files = {}) {
  const exec = { apiVersion, command: './login', interactiveMode: 'Never', ...entry };
  const directory = scratch({
    config: kubeconfig({ server: 'https://cluster.invalid', 'insecure-skip-tls-verify': true }, { exec }),
    login: `#!/bin/sh\nprintf x >>"$HOME/runs"\n${script}`,
    runs: '',
    ...files,
  });
  const env = { KUBECONFIG: join(directory, 'config'), HOME: directory };
  const target = resolveTarget({}, env);
  const source = await chooseLogin(target, {}, { env, status: { notice() {}, progress() {} } });
  return {
    credentials: new Credentials(target, source, env),
    runs: () => readFileSync(join(directory, 'runs')).length,
  };
}

afterEach(() => void vi.useRealTimers());

test('a plugin runs once, and again when its credential expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') });
  const { credentials, runs } = await withPlugin(printing({ token: 't', expirationTimestamp: '2030-01-01T00:10:00Z' }));
  const [first] = await Promise.all([credentials.current(), credentials.current()]);
  expect([first.authorization, runs()]).toEqual(['Bearer t', 1]);
  vi.setSystemTime(new Date('2030-01-01T00:11:00Z'));
  await Promise.all([credentials.current(), credentials.current()]);
  await credentials.current();
  expect(runs()).toBe(2);
});

test('only a credential that once worked is renewed, and once for all who were refused', async () => {
  const { credentials, runs } = await withPlugin(printing({ token: 't' }));
  const first = await credentials.current();
  expect(credentials.renew(first)).toBe(false);
  credentials.markAccepted(first);
  for (let refused = 0; refused < 3; refused++) {
    expect(credentials.renew(first)).toBe(true);
    await credentials.current();
  }
  expect(runs()).toBe(2);
});

test.each([
  ['echo hunter2; exit 3', {}, /failed with exit code 3/],
  ['echo "{hunter2"', {}, /did not print an ExecCredential/],
  [printing({}), {}, /neither a token nor a certificate/],
  [printing({ clientKeyData: 'hunter2' }), {}, /only one of a certificate and its key/],
  [printing({ token: 'hunter2' }), { apiVersion: `${apiVersion}beta1` }, /another apiVersion/],
  ['', { command: './absent', installHint: 'Install it\nfirst.' }, /was not found: Install it first\./],
  ['', { interactiveMode: 'Always' }, /needs a terminal/],
])('a plugin that fails is not run again, nor quoted: %s %j', async (script, entry, message) => {
  const { credentials, runs } = await withPlugin(script, entry);
  await expect(credentials.current()).rejects.toThrow(message);
  await expect(credentials.current()).rejects.not.toThrow('hunter2');
  expect(runs()).toBeLessThanOrEqual(1);
});

test('a plugin that the kuberc forbids is not run', async () => {
  const kuberc = { apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', credentialPluginPolicy: 'DenyAll' };
  const { credentials, runs } = await withPlugin('', {}, { '.kube/kuberc': kuberc });
  await expect(credentials.current()).rejects.toThrow('not allowed');
  expect(runs()).toBe(0);
});
