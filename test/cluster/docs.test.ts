import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { renewConsoleBlocks } from '../../scripts/docs/console-blocks.ts';
import { DOCS_NAMESPACE, needsCluster } from '../../scripts/docs/offline-run.ts';
import { readPages } from '../../scripts/docs/pages.ts';
import { writeAtomically } from '../../scripts/tools/files.ts';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { sharedLab } from './support/lab.ts';
import { onNode, workspace } from './support/pods.ts';

const lab = sharedLab();

it('the docs show what the plugin prints on a cluster; MOUNTS_UPDATE_DOCS=1 rewrites them', async (context) => {
  // The name is as long as the one in the docs, so that lines wrap alike.
  const space = await workspace(lab, 'd');
  context.onTestFinished(space.remove);
  expect(space.namespace).toHaveLength(DOCS_NAMESPACE.length);
  const example = load(await readFile(join(PROJECT_DIR, 'examples/uploads.yaml'), 'utf8'));
  // A disk of its own keeps the free space the same on every machine.
  await lab.onNode('mkdir -p /srv/uploads && mount -t tmpfs -o size=1g,mode=755 tmpfs /srv/uploads');
  await space.start({ ...example, spec: { ...example.spec, ...onNode('node-1'), terminationGracePeriodSeconds: 0 } });
  await space.apply(await readFile(join(PROJECT_DIR, 'examples/pending.yaml'), 'utf8'));
  context.onTestFinished(async () => {
    await lab.kubectl(['delete', 'pv/archive-1']);
  });
  await space.reaches('pv/archive-1', 'Available');
  await space.event(/storageclass.* "archive" not found/);

  let runs = 0;
  const run = async (args: string[]) => {
    if (!needsCluster(args)) return undefined;
    const own = args.map((arg) => (arg === DOCS_NAMESPACE ? space.namespace : arg));
    const { stdout, stderr, code } = await lab.mounts(own, { cwd: PROJECT_DIR });
    expect(code, stderr).toBeLessThan(2);
    runs++;
    return (stderr + stdout).replaceAll(space.namespace, DOCS_NAMESPACE);
  };
  for (const [file, text] of await readPages()) {
    const renewed = await renewConsoleBlocks(file, text, run);
    if (!process.env.MOUNTS_UPDATE_DOCS) expect.soft(text, file).toBe(renewed);
    else if (renewed !== text) await writeAtomically(join(PROJECT_DIR, file), renewed);
  }
  expect(runs).toBeGreaterThan(0);
});
