// What files need the real kubectl for.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { configMapYaml, deploymentYaml, folderWith } from '../sources/files/support.ts';
import { alarmsOf, parseReport } from '../support/report.ts';
import { sharedLab } from './support/lab.ts';

const lab = sharedLab();

test('-k checks what kustomize builds, and names its failure', async () => {
  const cwd = folderWith({
    'base/app.yaml': deploymentYaml(
      '{name: v, mountPath: /v, subPath: app.cnf}',
      '{name: v, configMap: {name: settings}}',
    ),
    'base/kustomization.yaml': 'resources: [app.yaml]',
    'prod/kustomization.yaml': 'resources: [../base]\nconfigMapGenerator: [{name: settings, literals: [app.conf=x]}]',
    'bad/kustomization.yaml': 'secretGenerator: [{name: s, literals: [hunter2]}]',
  });
  const report = parseReport(await lab.mounts(['audit', '-k', 'prod', '-ojson'], { cwd }));
  expect(alarmsOf(report)).toEqual(['subpath-missing error /v']);
  expect(report.findings[0].location.file).toBe('prod/kustomization.yaml');
  const { code, stderr } = await lab.mounts(['audit', '-k', 'bad'], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/kubectl kustomize failed: \w/)]);
  expect(stderr).not.toContain('hunter2');
});

test.each([
  ['modes', readFileSync(join(PROJECT_DIR, 'examples/fixable.yaml'), 'utf8')],
  [
    'a copy, in brackets',
    deploymentYaml('{name: v, mountPath: /v, readOnly: false}', '{name: v, configMap: {name: a}}'),
  ],
  ['a copy and a subPath', readFileSync(join(PROJECT_DIR, 'examples/shop/web.yaml'), 'utf8').split('---\n').at(-1)],
])('--write gives what kubectl makes of the patch, for %s', async (_, text) => {
  const cwd = folderWith({ 'app.yaml': text, 'config.yaml': configMapYaml('web, namespace: shop', 'site.conf') });
  const fix = (...flags) => lab.mounts(['fix', '-f', 'app.yaml,config.yaml', ...flags], { cwd });
  const read = async (...args) =>
    JSON.parse(await lab.kubectl([...args, '--local', '-f', 'app.yaml', '-ojson'], { cwd }));
  writeFileSync(join(cwd, 'patch.yaml'), (await fix()).stdout);
  const patched = await read('patch', '--patch-file', 'patch.yaml');
  expect((await fix('--write')).stderr).toContain('Wrote app.yaml');
  // kubectl puts new volumes first, and an editor puts them last.
  const sorted = ({
    spec: {
      template: { spec },
    },
  }) => ({ ...spec, volumes: spec.volumes.toSorted((a, b) => a.name.localeCompare(b.name)) });
  expect(sorted(await read('label', 'a=b'))).toEqual(sorted(patched));
});
