import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { alarmsOf } from '../support/report.ts';
import { eventually, sharedLab } from './support/lab.ts';
import { testSpace } from './support/pods.ts';

const lab = sharedLab();
const folder = join(import.meta.dirname, 'cases');

it.concurrent.for(readdirSync(folder).filter((name) => name.endsWith('.yaml')))('%s', async (file, context) => {
  const { expect } = context;
  const text = readFileSync(join(folder, file), 'utf8');
  const comment = (name: string) => new RegExp(`^# ${name}: (.*)$`, 'm').exec(text)?.[1] ?? '';
  const [, outcome, printed] = /^(.*?); (.*)$/.exec(comment('saw')) ?? [];
  const space = await testSpace(lab, context);
  // What a case puts on the node or in the cluster gets a name of its own, so that it can run again.
  const own = (script: string) =>
    script
      .replaceAll(/\/(srv|run\/agent|var\/lib\/etcd-case)\b/g, `/$1/${space.namespace}`)
      .replace(/(kind: PersistentVolume\nmetadata: \{name: |volumeName: )/g, `$1${space.namespace}-`);

  await lab.onNode(own(comment('node')));
  await space.apply(own(text).replace(/^( +)dnsPolicy: Default$/m, '$&\n$1nodeName: node-1'));
  if (printed === 'no event says why') {
    await eventually(async () =>
      expect((await space.items('pods'))[0].status.containerStatuses[0].state.waiting.reason).toBe('ContainerCreating'),
    );
  } else {
    await eventually(async () => expect(Object.values(await space.outcomes())).toEqual([outcome]));
  }
  if (outcome === 'crashes') await space.crashed(...Object.keys(await space.outcomes()));
  await lab.onNode(`NS=${space.namespace}\n${own(comment('then'))}`);
  if (comment('try')) {
    const [{ metadata }] = await space.items('pods');
    await eventually(async () =>
      expect((await space.exec(metadata.name, own(comment('try')))).replaceAll('\n', ' ')).toContain(own(printed)),
    );
  }

  const report = await space.audit();
  const [rule, severity, path] = own(comment('expect')).split(' ');
  if (rule === 'quiet') expect(alarmsOf(report)).toEqual([]);
  else if (rule === 'no-error') expect(report.summary.error).toBe(0);
  else {
    expect(report.findings).toContainEqual(
      expect.objectContaining({ rule, severity, path: expect.stringMatching(`^${path}`) }),
    );
    expect(alarmsOf(report).filter((alarm) => !alarm.startsWith(rule))).toEqual([]);
  }
  if (severity === undefined) expect(report.unchecked).toEqual([]);
});
