import { join } from 'node:path';
import { BINARY_NAME } from '../src/shared/plugin.ts';
import { bundle } from './bundle/bundle.ts';
import { NOTICES_FILE } from './bundle/notices.ts';
import { writeAtomically } from './tools/files.ts';
import { PROJECT_DIR, runScript } from './tools/script.ts';

await runScript(async () => {
  const { code, notices } = await bundle();
  await writeAtomically(join(PROJECT_DIR, 'dist', `${BINARY_NAME}.cjs`), code, 0o755);
  await writeAtomically(join(PROJECT_DIR, 'dist', NOTICES_FILE), notices);
});
