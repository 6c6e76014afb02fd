import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UserError } from '../../src/shared/errors.ts';
import { BINARY_NAME } from '../../src/shared/plugin.ts';
import { output, run } from './process.ts';

/** Downloaded programs are kept here, for all checkouts. */
export const TOOLS_DIR = resolve(
  process.env.MOUNTS_TOOLS_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), `${BINARY_NAME}-tools`),
);

const INSTALL_UNLESS_COMPLETE = `prefix=$1; shift
[ -e "$prefix/.complete" ] && exit
rm -rf "$prefix" && micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" &&
  touch "$prefix/.complete"`;

/** Installs conda-forge packages once, and returns their prefix. Several processes may ask at the same time. */
export async function condaPrefix(name: string, packages: readonly string[]): Promise<string> {
  const prefix = join(TOOLS_DIR, name);
  if (existsSync(join(prefix, '.complete'))) return prefix;
  if ((await run('micromamba', ['--version'])).code !== 0) {
    throw new UserError(`micromamba is not on the PATH; it is needed to install ${packages.join(', ')}`);
  }
  await mkdir(TOOLS_DIR, { recursive: true });
  console.error(`Installing ${packages.join(', ')} from conda-forge`);
  await output('flock', [
    join(TOOLS_DIR, 'conda.lock'),
    'sh',
    '-c',
    INSTALL_UNLESS_COMPLETE,
    'sh',
    prefix,
    ...packages,
  ]);
  return prefix;
}
