import { join } from 'node:path';
import { expect, test } from 'vitest';
import { podOf, workloadOf } from '../../support/admission.ts';
import { cli, explainManifests } from '../../support/cli.ts';
import { parseReport } from '../../support/report.ts';
import { BROKEN_POD, CONFIGURED, DUMP } from './support.ts';

const ignoring = (text) => ({ annotations: { 'kubectl-mounts/ignore': text } });

test("the first release's annotations are read as they were then", async () => {
  const result = await cli([
    'audit',
    '-f',
    join(import.meta.dirname, 'fixtures/ignore-annotation-v1.yaml'),
    '-o',
    'json',
  ]);
  const { findings, summary } = parseReport(result);
  expect(findings.map(({ workload, container, path }) => `${workload} ${container} ${path}`)).toEqual([
    'Deployment/workload-and-template b /t:wo/',
    'Pod/any-container a /t:wo/',
    'Pod/any-container b /t:wo/',
    'Pod/container b /one',
    'Pod/container b /t:wo/',
    'Pod/lines a /one',
    'Pod/lines a /t:wo/',
    'Pod/list a /t:wo/',
    'Pod/list b /one',
  ]);
  expect(summary).toMatchObject({ info: 9, ignored: 15 });
  expect(result.stderr).toBe('');
});

test('--ignore clears the exit code, and the summary counts what it hid', async () => {
  const audit = (...flags) => cli(['audit', '-f', '-', ...flags], { stdin: BROKEN_POD });
  expect(await audit('--ignore', 'subpath-stale')).toMatchObject({ code: 1 });
  expect(await audit('--ignore', 'subpath-stale', '--ignore', 'invalid-mount')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 ignored'),
  });
});

test('a misspelt rule is an error in the flag, and a notice in the annotation', async () => {
  const flagged = await cli(['audit', '-f', '-', '--ignore', 'forced-readonly'], { stdin: BROKEN_POD });
  expect(flagged).toMatchObject({ code: 2, stderr: expect.stringContaining('forced-read-only') });
  const annotated = await cli(['audit', '-f', '-'], { stdin: [podOf(CONFIGURED, ignoring('forced-readonly'))] });
  expect(annotated).toMatchObject({ code: 0, stderr: expect.stringContaining('"forced-readonly", which is no rule') });
});

test("a workload's annotation reaches its saved pods, and a custom resource's its template", async () => {
  const metadata = ignoring('forced-read-only');
  const saved = await explainManifests(
    [DUMP[0], workloadOf('Deployment', CONFIGURED, { metadata })],
    '--kube-version=1.30',
  );
  const custom = await explainManifests([
    workloadOf('Rollout', CONFIGURED, { apiVersion: 'example.com/v1', metadata }),
  ]);
  for (const { summary } of [saved, custom]) expect(summary).toMatchObject({ info: 0, ignored: 1 });
});

test('an ignored rule does not fail --strict for being unchecked', async () => {
  const strict = async (...flags) =>
    (await cli(['audit', '-f', '-', '--strict', ...flags], { stdin: [podOf(CONFIGURED)] })).code;
  expect([await strict(), await strict('--ignore=missing-source')]).toEqual([3, 0]);
});
