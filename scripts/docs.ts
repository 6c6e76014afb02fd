import { readFile, rm } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { UserError } from '../src/shared/errors.ts';
import { renewConsoleBlocks } from './docs/console-blocks.ts';
import { runWithoutCluster } from './docs/offline-run.ts';
import { readPages } from './docs/pages.ts';
import { allGrants, roleFiles, withRoleTable } from './docs/roles.ts';
import { rulePages, RULES_FOLDER } from './docs/rule-pages.ts';
import { writeAtomically } from './tools/files.ts';
import { PROJECT_DIR, runScript } from './tools/script.ts';

await runScript(async () => {
  const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
  process.chdir(PROJECT_DIR);
  const present = await readPages();
  const grants = await allGrants();
  const wanted = rulePages();
  for (const [file, text] of present) {
    if (!file.startsWith(`${RULES_FOLDER}/`))
      wanted.set(file, await renewConsoleBlocks(file, withRoleTable(text, grants), runWithoutCluster));
  }
  for (const [file, text] of roleFiles(grants)) {
    wanted.set(file, text);
    present.set(file, await readFile(file, 'utf8').catch(() => ''));
  }

  const files = new Set([...present.keys(), ...wanted.keys()]);
  const stale = [...files].filter((file) => present.get(file) !== wanted.get(file));
  if (check && stale.length > 0) throw new UserError(`out of date: ${stale.join(', ')}; run "npm run docs"`);
  for (const file of stale) {
    const text = wanted.get(file);
    await (text === undefined ? rm(file) : writeAtomically(file, text));
    console.log(`${text === undefined ? 'Removed' : 'Wrote'} ${file}`);
  }
});
