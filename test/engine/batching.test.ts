import { expect, it, onTestFinished, vi } from 'vitest';
import { RULES } from '../../src/rules/all.ts';
import {
  bound,
  CLAIM,
  CONFIG,
  configMap,
  named,
  node,
  pod,
  ROOT_ONLY,
  running,
  stuck,
} from '../rules/support/objects.ts';
import { deployment, podOf, replicaSet } from '../rules/support/storage.ts';
import { apiServer } from '../support/api-server.ts';

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const settings = (name: string) => configMap(['app.conf'], { metadata: { name } });
const usingKey = (name: string) =>
  running(named(name, pod({ configMap: { name } }, { mount: { subPath: 'app.conf' } })));
const about = (requests: string[], resource: string) => requests.filter((request) => request.includes(` ${resource}`));

it.each([40, 150])('downloads no ConfigMap beside the %d whose keys matter', async (count) => {
  const wanted = times(count, (index) => `app-${index}`);
  const others = times(20, (index) => settings(`dashboard-${index}`));
  const server = await apiServer([node(), ...wanted.map(usingKey), ...wanted.map(settings), ...others]);
  expect((await server.report('audit', '-A')).summary).toMatchObject({ pods: count, error: 0 });
  expect(server.downloaded.filter((name) => name.startsWith('ConfigMap')).sort()).toEqual(
    wanted.map((name) => `ConfigMap/${name}`).sort(),
  );
  expect(about(server.requests, 'configmaps')).toHaveLength(count < 100 ? count : 2);
});

it('reads only the names of ConfigMaps whose keys do not matter, and still finds the missing one', async () => {
  const pods = times(40, (index) => running(named(`app-${index}`, pod({ configMap: { name: `app-${index}` } }))));
  const server = await apiServer([node(), ...pods, ...times(39, (index) => settings(`app-${index}`))]);
  const { findings } = await server.report('audit', '-A');
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ pods: ['app-39'] }]);
  expect(about(server.requests, 'configmaps')).toEqual(['list configmaps (names)']);
});

it('starts the list of names as the pods arrive, and gets each name where it may not list', async () => {
  const pods = times(40, (index) => running(named(`app-${index}`, pod({ configMap: { name: `app-${index}` } }))));
  const objects = [node(), ...pods, ...times(40, (index) => settings(`app-${index}`))];
  const [open, closed] = [await apiServer(objects), await apiServer(objects, { forbidden: ['list configmaps'] })];
  await open.report('audit', '-A');
  expect(open.requests.indexOf('list configmaps (names)')).toBeLessThan(open.requests.indexOf('list nodes'));
  expect((await closed.report('audit', '-A')).summary).toMatchObject({ pods: 40, error: 0 });
  expect(about(closed.requests, 'configmaps')).toHaveLength(41);
});

it('asks again before it calls a ConfigMap missing from an early list of names', async () => {
  const pods = times(60, (index) => running(named(`app-${index}`, pod({ configMap: { name: `settings-${index}` } }))));
  const objects = [node(), ...pods, ...times(59, (index) => settings(`settings-${index}`))];
  const server = await apiServer(objects, { unlisted: ['settings-58'] });
  const { findings } = await server.report('audit', '-A');
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ pods: ['app-59'] }]);
  expect(about(server.requests, 'configmaps')).toHaveLength(3);
});

it('lists many nodes once, and gets each where it may not list', async () => {
  const objects = times(40, (index) => [
    node({ name: `node-${index}` }),
    running(named(`app-${index}`, pod({ emptyDir: {} }), `node-${index}`)),
  ]).flat();
  const [open, closed] = [await apiServer(objects), await apiServer(objects, { forbidden: ['list nodes'] })];
  expect((await open.report('audit', '-A')).nodes).toEqual((await closed.report('audit', '-A')).nodes);
  expect(about(open.requests, 'nodes')).toEqual(['list nodes']);
  expect(about(closed.requests, 'nodes')).toHaveLength(41);
});

it.each([
  ['a running pod', running(pod(ROOT_ONLY)), []],
  ['a running pod with a subPath', running(pod(ROOT_ONLY, { mount: { subPath: 'key' } })), ['get secrets keys']],
  ['a pod that has not started', stuck(pod(ROOT_ONLY)), ['get secrets keys']],
])('reads the Secret of %s only if it must', async (_, saved, expected) => {
  const keys = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, data: { key: '' } };
  const server = await apiServer([node(), saved, keys]);
  await server.report('explain', 'web');
  expect(about(server.requests, 'secrets')).toEqual(expected);
});

it('asks for nothing twice', async () => {
  const server = await apiServer([node(), running(pod(CLAIM)), ...bound({ csi: { driver: 'disk.example' } })]);
  await server.report('explain', 'web');
  expect(server.requests).toContain('get persistentvolumes pv');
  expect(server.requests).toEqual([...new Set(server.requests)]);
});

it('judges the healthy replicas of a workload together, wherever they run', async () => {
  const base = pod(CONFIG, {
    also: [
      [ROOT_ONLY, { mountPath: '/keys' }],
      [{ emptyDir: {} }, { mountPath: '/tmp' }],
    ],
  });
  const replicas = times(60, (index) => [
    node({ name: `node-${index}` }),
    running(named(`web-${index}`, podOf('5d8f7c', base), `node-${index}`)),
  ]).flat();
  const server = await apiServer([deployment(base), replicaSet('5d8f7c', base), configMap(), ...replicas]);
  const passes = vi.spyOn(RULES[0], 'run');
  onTestFinished(() => passes.mockRestore());
  expect((await server.report('audit')).summary.pods).toBe(60);
  expect(passes.mock.calls.length).toBeLessThan(5);
});

it('runs the rules about once for each of many workloads', async () => {
  const names = times(300, (index) => `app-${index}`);
  const pods = names.map((name) => running(named(name, pod({ configMap: { name } }))));
  const server = await apiServer([node(), ...pods, ...names.map(settings)]);
  const passes = vi.spyOn(RULES[0], 'run');
  onTestFinished(() => passes.mockRestore());
  expect((await server.report('audit', '-A')).summary).toMatchObject({ pods: 300, error: 0 });
  expect(passes.mock.calls.length).toBeLessThan(350);
});
