import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Severity } from '../rules/rule.ts';
import { BINARY_NAME } from '../shared/plugin.ts';
import type { FlagValues } from './tokens.ts';

/** A repository's settings. They come with its files, so they never choose a cluster, an image or a probe. */
export interface Config {
  readonly file: string;
  readonly ignore?: readonly string[];
  readonly exclude?: readonly string[];
  readonly enable?: readonly string[];
  readonly failOn?: Severity | 'never';
  readonly kubeVersion?: string;
}

const CONFIG_NAME = `.${BINARY_NAME}.yaml`;

/** A file that is merely there must not silence what is found in a cluster, so it counts only for files. */
export async function loadConfig({ config, filename, kustomize }: FlagValues): Promise<Config | undefined> {
  const file = typeof config === 'string' ? config : (filename ?? kustomize) && findConfig();
  if (typeof file !== 'string' || file === '') return undefined;
  const { readConfig } = await import('./config-format.ts');
  return readConfig(file);
}

/** In the current directory, or above it within the same repository. */
function findConfig(): string | undefined {
  const directories = [resolve()];
  for (let last = resolve(); !existsSync(join(last, '.git')) && dirname(last) !== last;)
    directories.push((last = dirname(last)));
  const inRepository = existsSync(join(directories.at(-1) ?? '', '.git'));
  const found = directories.slice(0, inRepository ? undefined : 1).find((each) => existsSync(join(each, CONFIG_NAME)));
  return found && relative('.', join(found, CONFIG_NAME));
}
