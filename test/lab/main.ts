import { resolve } from 'node:path';
import { runScript } from '../../scripts/tools/script.ts';
import { shellQuote } from '../../src/shared/text.ts';
import { openLab } from './lab.ts';
import { SHARED_LAB } from './options.ts';
import { startLabIn } from './start.ts';

const USAGE = 'usage: npm run lab -- up DIR | down DIR | on DIR NODE SCRIPT';

await runScript(async () => {
  const [action, folder, node, script] = process.argv.slice(2);
  if (!folder) throw new Error(USAGE);
  const dir = resolve(folder);
  if (action === 'up') {
    await startLabIn(dir, SHARED_LAB);
    const quoted = shellQuote(dir);
    console.log(`export MOUNTS_TEST_LAB=${quoted} KUBECONFIG=${quoted}/kubeconfig PATH=${quoted}/bin:"$PATH"`);
  } else if (action === 'down') await openLab(dir).stop();
  else if (action === 'on' && script) process.stdout.write(await openLab(dir).onNode(script, node));
  else throw new Error(USAGE);
});
