import { existsSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundle } from '../../scripts/bundle/bundle.ts';
import { offlineRuntimes } from '../../scripts/release/offline-runtimes.ts';
import { installPkg, stage } from '../../scripts/release/stage.ts';
import { hostTarget } from '../../scripts/release/targets.ts';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { takeDown, temporaryLabsFolder } from '../lab/down.ts';
import { installDebianPackages, installKubernetes } from '../lab/install.ts';
import { openLab, type Lab } from '../lab/lab.ts';
import { DEFAULT_VERSION, type LabOptions } from '../lab/options.ts';
import { startLabIn } from '../lab/start.ts';
import type { BenchOptions } from './options.ts';

export interface ClusterRecipe {
  /** Two recipes of one name must make the same cluster. */
  name: string;
  options?: LabOptions;
  fill(lab: Lab): Promise<void>;
}

export type Bench = Awaited<ReturnType<typeof openBench>>;

/** Builds the release binary into build/bench/, beside kubectl, Node and the bundle that it was made from. */
export async function openBench(options: BenchOptions) {
  await installDebianPackages();
  console.error('Building the binary');
  const folder = join(PROJECT_DIR, 'build/bench');
  const bundleFile = join(folder, 'bundle.cjs');
  const program = await bundle();
  const runtimes = await offlineRuntimes([hostTarget()]);
  await installPkg();
  await stage(folder, hostTarget(), program, runtimes);
  await writeFile(bundleFile, program.code);
  await symlink(runtimes.node, join(folder, 'node'));
  await symlink(join(await installKubernetes(DEFAULT_VERSION), 'kubectl'), join(folder, 'kubectl'));
  await mkdir(join(folder, 'home'));
  const labsFolder = options.keep || temporaryLabsFolder();

  /** The environment of a measured command. Without a cluster it names a kubeconfig that does not exist. */
  const env = (lab?: Lab) => ({
    PATH: folder,
    HOME: join(folder, 'home'),
    KUBECONFIG: lab?.kubeconfig ?? join(folder, 'no-kubeconfig'),
  });

  async function withCluster<T>(recipe: ClusterRecipe, work: (lab: Lab) => Promise<T>) {
    const dir = join(labsFolder, recipe.name);
    const lab = existsSync(join(dir, 'filled')) ? openLab(dir) : await startFilled(dir, recipe);
    if (options.keep) console.error(`Keeping KUBECONFIG=${lab.kubeconfig}`);
    try {
      return await work(lab);
    } finally {
      if (!options.keep) await lab.stop();
    }
  }

  return { ...options, folder, bundleFile, env, withCluster };
}

async function startFilled(dir: string, recipe: ClusterRecipe) {
  console.error(`Starting the cluster ${recipe.name}`);
  await takeDown(dir);
  const lab = await startLabIn(dir, recipe.options);
  await recipe.fill(lab);
  await writeFile(join(dir, 'filled'), '');
  return lab;
}
