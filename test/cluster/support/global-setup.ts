import { join, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import { output } from '../../../scripts/tools/process.ts';
import { PROJECT_DIR } from '../../../scripts/tools/script.ts';
import { messageOf } from '../../../src/shared/errors.ts';
import { temporaryLabsFolder } from '../../lab/down.ts';
import { openLab } from '../../lab/lab.ts';
import { SHARED_LAB } from '../../lab/options.ts';
import { startLabIn } from '../../lab/start.ts';

declare module 'vitest' {
  interface ProvidedContext {
    labsFolder: string;
    sharedLab: string;
  }
}

export default async function setup(project: TestProject) {
  const runningLab = process.env.MOUNTS_TEST_LAB;
  try {
    await output('npm', ['run', '--silent', 'build'], { cwd: PROJECT_DIR });
  } catch (error) {
    // While developing, tests that do not need the plugin can still run.
    if (!runningLab) throw error;
    console.warn(`warning: the plugin was not rebuilt: ${messageOf(error)}`);
  }
  const labsFolder = temporaryLabsFolder();
  const lab = runningLab ? openLab(resolve(runningLab)) : await startLabIn(join(labsFolder, 'shared'), SHARED_LAB);
  await lab.kubectl(['get', '--raw=/readyz']);
  project.provide('labsFolder', labsFolder);
  project.provide('sharedLab', lab.dir);
}
