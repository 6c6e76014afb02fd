import { expect } from 'vitest';
import { cli } from '../support/cli.ts';

/** A pod whose container `app` mounts one volume. */
export function pod(name: string, source: object = { emptyDir: {} }, mount: object = {}, metadata: object = {}) {
  const containers = [{ name: 'app', image: 'app', volumeMounts: [{ name: 'data', mountPath: '/data', ...mount }] }];
  const spec = { containers, volumes: [{ name: 'data', ...source }], securityContext: { runAsUser: 0, runAsGroup: 0 } };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, ...metadata }, spec };
}

export function deployment(name: string, metadata: object = {}) {
  const labels = { app: name };
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod(name).spec } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, ...metadata }, spec };
}

const CONFIG = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'config' }, data: { key: '' } };
const FROM_CONFIG = { configMap: { name: 'config' } };

/** Manifests by the worst that is found in them. */
export const WITH = {
  nothing: [pod('clean')],
  unchecked: [pod('host', { hostPath: { path: '/srv/data', type: 'Directory' } })],
  info: [CONFIG, pod('info', FROM_CONFIG)],
  warning: [CONFIG, pod('warning', FROM_CONFIG, { readOnly: false })],
  error: [CONFIG, pod('error', FROM_CONFIG, { readOnly: true, subPath: 'KEY' })],
};

const LOOKALIKES = [
  'yes',
  'n',
  'off',
  '0755',
  '0o7',
  '1e3',
  '1_000',
  '0b1',
  '12:30',
  '~',
  '2001-01-01',
  '<<',
  '=',
  ' a',
  'a\nb',
];

/** Their subPaths are strings that YAML 1.1 or 1.2 would take for something else, unless they were quoted. */
export const PODS_WITH_LOOKALIKES = LOOKALIKES.map((subPath, index) => pod(`p${index}`, undefined, { subPath }));

/** Runs a command line whose words hold no spaces. */
export function run(line: string, stdin: string | object[] = WITH.nothing, setting: Parameters<typeof cli>[1] = {}) {
  return cli(line.split(' '), { stdin, ...setting });
}

export function expectUsageError(result, message: string) {
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(result.stderr).toContain(message);
  expect(result.stderr).not.toContain('a bug');
}
