import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findHomeDir } from '@kubernetes/client-node/dist/config.js';
import { messageOf, UserError } from '../../shared/errors.ts';

/** A file in `~/.kube`. */
export function inKubeDirectory(name: string, env: NodeJS.ProcessEnv): string {
  return join((process.platform === 'win32' ? findHomeDir() : env.HOME) ?? '', '.kube', name);
}

export function readIfPresent(file: string, what: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new UserError(`cannot read the ${what} ${file}: ${messageOf(error)}`);
  }
}

export function readRequired(file: string, what: string): Buffer {
  const content = readIfPresent(file, what);
  if (!content) throw new UserError(`the ${what} ${file} does not exist`);
  return content;
}
