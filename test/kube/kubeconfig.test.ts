import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UserError } from '../../src/shared/errors.ts';
import { kubeconfig, open, scratch } from './support/servers.ts';

const cluster = { server: 'https://cluster.invalid' };
const plugin = { apiVersion: 'client.authentication.k8s.io/v1', command: 'login' };
const file = (content) => join(scratch({ config: content }), 'config');

test.each([
  ['broken YAML', 'users:\n- name: a\n  user:\n    token: "hunter2\n x: [', {}, /invalid YAML at line \d/],
  ['a secret read as an alias', 'users:\n- user:\n    password: *hunter2\n', {}, /invalid YAML at line 3/],
  ['a file of another kind', 'hunter2', {}, /its content must be a mapping/],
  ['a manifest', { kind: 'Secret' }, {}, /its kind must be Config/],
  ['a wrong type', kubeconfig(cluster, { token: ['hunter2'] }), {}, /users\[0]\.user\.token must be a string/],
  ['a repeated name', { clusters: [{ name: 'a' }, { name: 'a' }] }, {}, /two clusters are named "a"/],
  ['an empty file', '', {}, /no cluster is configured in .*config/],
  ['no current context', { ...kubeconfig(cluster), 'current-context': '' }, {}, /pass --context/],
  ['a stale current context', { ...kubeconfig(cluster), 'current-context': 'old' }, {}, /no context "old"/],
  ['an unknown context', kubeconfig(cluster), { context: 'mainn' }, /no context "mainn"; it has "main"/],
  ['an unknown cluster', kubeconfig(cluster), { cluster: 'x' }, /no cluster "x"/],
  ['an unknown user', kubeconfig(cluster), { user: 'x' }, /no user "x"/],
  ['a context without its cluster', kubeconfig(cluster, {}, { cluster: 'x' }), {}, /no server for the cluster "x"/],
  ['a bad address', kubeconfig({ server: 'ftp://me:hunter2@a.invalid' }), {}, /not an http or https URL/],
  ['an ambiguous address', kubeconfig({ server: 'https://a.invalid\\@b.invalid' }), {}, /not an http or https URL/],
  ['two logins', kubeconfig(cluster, { token: 'hunter2', username: 'me' }), {}, /both a token and a username/],
  ['a group alone', kubeconfig(cluster), { 'as-group': ['g'] }, /add --as/],
  ['a line break in a name', kubeconfig(cluster), { as: 'a\r\nX: y' }, /not printable/],
  ['a bad extra', kubeconfig(cluster), { as: 'a', 'as-user-extra': ['x'] }, /KEY=VALUE/],
  ['a bad timeout', kubeconfig(cluster), { 'request-timeout': 'soon' }, /--request-timeout takes a duration/],
  ['a removed provider', kubeconfig(cluster, { 'auth-provider': { name: 'gcp' } }), {}, /credential plugin/],
  ['a plugin without a mode', kubeconfig(cluster, { exec: plugin }), {}, /needs interactiveMode/],
])('%s is one clear error', async (_, content, flags, message) => {
  const error = await open({ kubeconfig: file(content), ...flags }).catch((failure) => failure);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toMatch(/hunter2|\n/);
});

test.each([
  [{}, { token: 'hunter2\nx' }, /token has a line break/],
  [{}, { tokenFile: 'absent' }, /token file .*absent does not exist/],
  [{}, { 'client-certificate-data': btoa('hunter2'), 'client-key-data': btoa('hunter2') }, /cannot use the client/],
  [{ 'certificate-authority': 'absent' }, {}, /cannot read a certificate or key: .*absent/],
  [{ 'certificate-authority-data': btoa('hunter2') }, {}, /not a PEM certificate/],
])('unusable credentials fail before anything is sent: %j %j', async (more, user, message) => {
  const client = await open({ kubeconfig: file(kubeconfig({ ...cluster, ...more }, user)) });
  const error = await client.get('/version').catch((failure) => failure);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hunter2');
  expect(client.requestCount).toBe(0);
});

test('no kubeconfig is an error, never localhost:8080', async () => {
  await expect(open({}, { KUBECONFIG: '', HOME: scratch() })).rejects.toThrow(/no cluster is configured in .*\.kube/);
});

test('a file named by --kubeconfig must exist', async () => {
  await expect(open({ kubeconfig: join(scratch(), 'absent') })).rejects.toThrow(/absent does not exist/);
});

test('the namespace is the flag, else the context, else default', async () => {
  const inTeam = file(kubeconfig(cluster, {}, { namespace: 'team' }));
  expect(await open({ kubeconfig: inTeam, namespace: 'x' })).toMatchObject({ context: 'main', namespace: 'x' });
  expect(await open({ kubeconfig: inTeam })).toMatchObject({ namespace: 'team' });
  expect(await open(cluster)).toMatchObject({ context: cluster.server, namespace: 'default' });
});
