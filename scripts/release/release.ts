import { createHash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { UserError } from '../../src/shared/errors.ts';
import { PLUGIN_NAME } from '../../src/shared/plugin.ts';
import { bundle } from '../bundle/bundle.ts';
import { writeArchive } from './archive.ts';
import { krewFaults } from './krew-rules.ts';
import { krewManifest, type BuiltArchive } from './manifest.ts';
import { offlineRuntimes } from './offline-runtimes.ts';
import type { ReleaseOptions } from './options.ts';
import { officialRuntimes } from './runtimes.ts';
import { installPkg, stage } from './stage.ts';
import { archiveName, targetName } from './targets.ts';

const MANIFEST_FILE = `${PLUGIN_NAME}.yaml`;

export async function release({ targets, offline, outDir, baseUrl }: ReleaseOptions): Promise<void> {
  const program = await bundle();
  if (offline) console.error("--offline takes Node from a third party's packages on npm. Do not publish this build.");
  const runtimes = offline ? await offlineRuntimes(targets) : await officialRuntimes();
  await installPkg();
  // If a target fails, no manifest is left that names digests of an earlier build.
  await rm(join(outDir, MANIFEST_FILE), { force: true });

  const archives: BuiltArchive[] = [];
  for (const target of targets) {
    const folder = join(outDir, targetName(target));
    const archive = join(outDir, archiveName(target));
    await rm(archive, { force: true });
    await stage(folder, target, program, runtimes);
    await writeArchive(archive, folder);
    archives.push({
      target,
      sha256: createHash('sha256')
        .update(await readFile(archive))
        .digest('hex'),
    });
    console.log(archive);
  }

  const manifest = await krewManifest(archives, baseUrl);
  const faults = krewFaults(MANIFEST_FILE, manifest);
  if (faults.length > 0) throw new UserError(`krew would refuse plugin.yaml: ${faults.join('; ')}`);
  await writeFile(join(outDir, MANIFEST_FILE), dump(manifest, { lineWidth: -1 }));
  console.log(join(outDir, MANIFEST_FILE));
}
