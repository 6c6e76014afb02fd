import { expect, it } from 'vitest';
import { cli, explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { NEWER, SLIPS } from '../support/slips.ts';

const RULE = 'misspelt-field';

it.each(SLIPS)('names the slip %# and its line', async (yaml, line, advice) => {
  const report = await explainManifests(yaml);
  expect(report.findings.filter(({ rule }) => rule === RULE)).toMatchObject([
    { severity: 'error', location: { line } },
  ]);
  expect(textOf(report, RULE)).toContain(advice);
});

it.each(NEWER)('passes a field that may only be newer (%#)', async (yaml) => {
  expect(findingsOf(await explainManifests(yaml), RULE)).toEqual([]);
});

it('passes whatever a server has stored', async () => {
  const [[yaml]] = SLIPS;
  expect(findingsOf(await explainManifests(yaml.replace('{name: web}', '{name: web, uid: a}')), RULE)).toEqual([]);
});

it.each([
  ['kind: ConfigMap\nData: {a: b}', /:4:1: ConfigMap: Data is an unknown field; write data/],
  ['kind: PersistentVolumeClaim\naccessModes: [ReadWriteOnce]', /:4:1: .*further in, under spec/],
  ['kind: Pod\ncontainers: [{name: a}]', /:4:1: .*further in, under spec/],
  ['kind: Pod\napiVersion: v1\nkind: ConfigMap', /:4:1: a second object starts here/],
])('refuses %j, which has no pod to report on', async (yaml, message) => {
  const result = await cli(['audit', '-f', '-'], { stdin: `apiVersion: v1\nmetadata: {name: a}\n${yaml}\n` });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
