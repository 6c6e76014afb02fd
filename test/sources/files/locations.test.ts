import { join } from 'node:path';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { mounting, podOf, preset, specWith, workloadOf } from '../../support/admission.ts';
import { cli, explainManifests } from '../../support/cli.ts';
import { parseReport } from '../../support/report.ts';
import { BROKEN_POD, CONFIGURED, DUMP, folderWith } from './support.ts';

test('explain shows the place and the source line', async () => {
  const file = join(folderWith({ 'pod.yaml': BROKEN_POD }), 'pod.yaml');
  const { stdout, code } = await cli(['explain', '-f', file]);
  expect(stdout).toContain(`${file}:10:11`);
  expect(stdout).toContain('name: absent');
  expect(code).toBe(1);
});

const OBJECTS = [
  ...DUMP.slice(0, -1),
  preset('certs', mounting('certs', '/certs'), { certs: 'wanted' }),
  podOf(specWith(), { name: 'injected', labels: { certs: 'wanted' } }),
  workloadOf('Rollout', CONFIGURED, { apiVersion: 'example.com/v1' }),
  workloadOf('Job', specWith({ volumeMounts: [{ name: 'absent', mountPath: '/a' }] }), { apiVersion: 'batch/v1' }),
];
const LIST = { apiVersion: 'v1', kind: 'List', items: OBJECTS };

test.for([
  ['documents', OBJECTS.map((object) => dump(JSON.parse(JSON.stringify(object)))).join('---\n')],
  ['a List', dump(JSON.parse(JSON.stringify(LIST)))],
  ['JSON', JSON.stringify(LIST, undefined, 2)],
  ['JSON on one line', JSON.stringify(LIST)],
])('every finding points at its field in %s', async ([, text]) => {
  const { findings } = await explainManifests(text, '--kube-version=1.18');
  const textAt = ({ line, column }) =>
    [text.split('\n')[line - 1].slice(column - 1), ...text.split('\n').slice(line)].join('').replace(/[\s"{]/g, '');
  const starts = {
    'invalid-mount': /^name:absent/,
    'forced-read-only': /^name:config,?mountPath:\/config/,
    'injected-mount': /^name:app/,
  };
  expect(new Set(findings.map(({ rule }) => rule))).toEqual(new Set(Object.keys(starts)));
  for (const { rule, location } of findings) expect(textAt(location)).toMatch(starts[rule]);
});

test.for([
  ['CRLF', BROKEN_POD.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\uFEFF${BROKEN_POD}`],
  ['UTF-16 from PowerShell', Buffer.from(`\uFEFF${BROKEN_POD.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['empty documents', `${BROKEN_POD}---\n---\n# nothing\n---\n`],
  ['an anchor', BROKEN_POD.replace('name: web', 'name: &name web').concat('  hostname: *name\n')],
])('a file with %s reads as the clean one does', async ([, content]) => {
  const explain = async (text) => {
    const folder = folderWith({ 'pod.yaml': text });
    const { stdout, ...rest } = await cli(['explain', '-f', folder], { columns: 200 });
    return { stdout: stdout.replaceAll(folder, ''), ...rest };
  };
  expect(await explain(content)).toEqual(await explain(BROKEN_POD));
});

describe('a refusal', () => {
  test.for([
    ['a tab', BROKEN_POD.replace('  name: web', '\tname: web'), /bad\.yaml:4:\d+: .*tab/],
    ['a template', BROKEN_POD.replace('web', '{{ .Values.name }}'), /bad\.yaml:4:\d+: .*unrendered template/],
    ['a kind in lower case', BROKEN_POD.replace('Pod', 'pod'), /bad\.yaml:2:1: there is no such kind; write Pod/],
    ['a misspelt kind', BROKEN_POD.replace('Pod', 'ConfigMpa'), /bad\.yaml:2:1: .*write ConfigMap/],
    [
      'a wrong apiVersion',
      BROKEN_POD.replace('Pod', 'Deployment'),
      /bad\.yaml:1:1: .*no Deployment; its API group is apps/,
    ],
    ['a wrong type', `${BROKEN_POD}          readOnly: "true"\n`, /bad\.yaml:11:\d+: .*readOnly/],
  ])('of %s gives the line and exit code 2, and the other files are reported', async ([, bad, error]) => {
    const folder = folderWith({ 'bad.yaml': bad, 'below/good.yaml': BROKEN_POD });
    const result = await cli(['audit', '-R', '-f', folder, '-o', 'json', '--fail-on=never']);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(error) });
    expect(parseReport(result).findings).toMatchObject([{ location: { file: join(folder, 'below/good.yaml') } }]);
  });

  test('of a file that is not there leaves the others reported', async () => {
    const absent = join(folderWith({}), 'absent.yaml');
    const result = await cli(['audit', '-f', absent, '-f', '-', '-o', 'json'], { stdin: BROKEN_POD });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(absent) });
    expect(parseReport(result).summary.error).toBe(1);
  });
});
