import { expect, it } from 'vitest';
import { Intake } from '../../src/declared/intake.ts';
import { settle } from '../../src/engine/settle.ts';
import { Lookout } from '../../src/model/node/lookout.ts';
import { claims } from '../../src/facts/api/claim.ts';
import { nodes } from '../../src/facts/api/node.ts';
import { persistentVolumes } from '../../src/facts/api/persistent-volume.ts';
import { derive, Facts } from '../../src/facts/store.ts';
import { checkPod } from '../../src/rules/check.ts';
import { ABSENT, known, unknown, valueOf } from '../../src/shared/fact.ts';
import { CONFIG, hostPath, node, pod, replica, running } from '../rules/support/objects.ts';

const colour: any = { grants: [] };

function engineWith(answer = (kind, { name }): any => (kind === nodes ? known(nodeCalled(name)) : ABSENT)) {
  const lookout = new Lookout({ chosen: [], skipped: [], off: unknown('probe-off', 'off') });
  const world = { facts: new Facts(), assumptions: { gates: {} }, named: false, lookout };
  const factSource = { fetch: async (kind, keys) => keys.map((key) => answer(kind, key)) };
  return { world, factSource, status: { progress() {}, notice() {} } };
}

const nodeCalled = (name: string) => ({ ...nodes.keep(node({ name })), labels: { zone: name < 'node-3' ? 'a' : 'b' } });

function replicas(base) {
  const intake = new Intake(ABSENT);
  return [1, 2, 3, 4].map((number) => intake.pod(running(replica(number, base)), 'default'));
}

async function groupsFor(look, base = pod(CONFIG)) {
  const groups: string[] = [];
  await settle(replicas(base), engineWith(), look, (_, group) => groups.push(group.map(({ name }) => name).join()));
  return groups.sort();
}

it('tells replicas apart by what was read, and by nothing else', async () => {
  expect(await groupsFor(({ kubelet }) => kubelet.label)).toEqual(['agent-1,agent-2,agent-3,agent-4']);
  expect(await groupsFor(({ kubelet }) => valueOf<any>(kubelet.node)?.labels)).toEqual([
    'agent-1,agent-2',
    'agent-3,agent-4',
  ]);
  expect(await groupsFor(({ subject }) => subject.name)).toHaveLength(4);
});

it.each([
  ['an SELinux level', pod({ emptyDir: {} }, { security: { seLinuxOptions: { level: 's0:c1,c2' } } })],
  ['a subPath', pod(CONFIG, { mount: { subPath: 'app.conf' } })],
  ['a host path', pod(hostPath())],
])('checks healthy replicas with %s once', async (_, base) => {
  expect(await groupsFor(checkPod, base)).toHaveLength(1);
});

it('shows a pending read to every reader of a derived value', () => {
  const facts = new Facts();
  const part = { derived: new Map() };
  const read = derive(() => facts.get(colour));
  expect([1, 2].map(() => facts.attempt(() => read(part)).settled)).toEqual([false, false]);
});

it('throws at a read that nothing answers', async () => {
  expect(() => new Facts().get(colour)).toThrow('nothing fetches it');
  await expect(
    settle(
      replicas(pod(CONFIG)),
      engineWith(() => undefined),
      () => {},
    ),
  ).rejects.toThrow('nothing answered');
});

it.each([
  ['Set', (zone) => new Set([zone])],
  ['Map', (zone) => new Map([['zone', zone]])],
])('tells replicas apart by a trait that is a %s', async (_, wrap) => {
  const look = ({ traits }) => traits.read('zone', ({ node }) => wrap(node < 'node-3' ? 'a' : 'b'));
  expect(await groupsFor(look)).toEqual(['agent-1,agent-2', 'agent-3,agent-4']);
});

it('fetches the volume of a claim while a slower answer is still to come', async () => {
  const facts = new Facts();
  const asked: string[] = [];
  let answerSlowly;
  const slow = new Promise((resolve) => (answerSlowly = resolve));
  const source: any = {
    async fetch(kind, keys) {
      asked.push(...keys.map(({ name }) => name));
      if (kind === persistentVolumes) answerSlowly();
      if (kind === colour) await slow;
      return keys.map(({ name }) => known(name === 'bound' ? { volumeName: 'pv-1' } : {}));
    },
  };
  const read = () => [facts.get(colour, 'slow'), facts.get(claims, 'bound', 'a'), facts.get(claims, 'pending', 'a')];
  await facts.settle(source, read);
  expect(asked).toEqual(['slow', 'bound', 'pending', 'pv-1']);
  expect(facts.peek(persistentVolumes, 'pv-1')?.state).toBe('known');
});
