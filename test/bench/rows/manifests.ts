import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import type { Bench } from '../bench.ts';
import { configMap, deployment, podTemplate, secret } from '../data/workloads.ts';
import { costOf, costOfBinary, race, REPORT_CODES, reportOf } from '../measure.ts';
import { count, throughKubectl, timeAgainst, type Result } from '../results.ts';

const GENERATED_FILES = 100;

export async function manifestsRow(bench: Bench): Promise<Result[]> {
  const folder = bench.manifests || (await generateManifests(join(bench.folder, 'manifests')));
  const env = bench.env();
  // A folder from elsewhere may hold a file that both programs refuse; they go on with the others.
  const [pluginCodes, kubectlCodes] = bench.manifests
    ? [
        [...REPORT_CODES, 2],
        [0, 1],
      ]
    : [REPORT_CODES, [0]];
  const audit = ['mounts', 'audit', '-R', '-f', folder];
  const { summary } = (await reportOf(audit, env, pluginCodes)).report;
  if (summary.mounts === 0) throw new Error(`the audit found no mount in ${folder}`);
  const [plugin, started, label] = await race(
    bench.runs * 4,
    () => costOfBinary(audit, env, pluginCodes),
    () => costOf(audit, env, pluginCodes),
    () => costOf(['label', '--local', '--overwrite', '-R', '-f', folder, 'a=b'], env, kubectlCodes),
  );
  const result = timeAgainst(
    `${count(summary.mounts)} mounts, against \`label --local\``,
    plugin.seconds,
    label.seconds,
    1,
  );
  // The target is for published manifests. The generated ones are nothing but mounts, which is the worst case.
  return [
    bench.manifests ? result : { ...result, target: undefined, holds: undefined },
    throughKubectl(started.seconds, label.seconds),
  ];
}

async function generateManifests(folder: string) {
  await mkdir(folder, { recursive: true });
  for (let index = 0; index < GENERATED_FILES; index++) {
    const name = `shop-${index}`;
    const objects = [configMap(name), secret(name), deployment(name, podTemplate(name, { subPath: true }), 3)];
    await writeFile(
      join(folder, `${name}.yaml`),
      objects.map((object) => dump(object, { noRefs: true })).join('---\n'),
    );
  }
  return folder;
}
