import { fileURLToPath } from 'node:url';
import { messageOf } from '../../src/shared/errors.ts';

export const PROJECT_DIR = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a script's work. A failure is one message and exit code 2. */
export async function runScript(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`error: ${messageOf(error)}`);
    process.exit(2);
  }
}
