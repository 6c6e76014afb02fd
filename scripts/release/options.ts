import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { UserError } from '../../src/shared/errors.ts';
import { PROJECT_DIR } from '../tools/script.ts';
import { targetNamed, TARGETS, type Target } from './targets.ts';

export interface ReleaseOptions {
  readonly targets: readonly Target[];
  readonly offline: boolean;
  readonly outDir: string;
  /** Where the archives will be served from. */
  readonly baseUrl?: string;
}

export function parseReleaseOptions(args: string[], env: NodeJS.ProcessEnv): ReleaseOptions {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { offline: { type: 'boolean' }, out: { type: 'string' }, 'base-url': { type: 'string' } },
  });
  const baseUrl = values['base-url'] || env.MOUNTS_RELEASE_URL || undefined;
  if (baseUrl && !(/^https?:\/\/[^\s?#]+$/.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new UserError(`the download address "${baseUrl}" is not the http or https URL of a folder`);
  }
  return {
    targets: positionals.length > 0 ? [...new Set(positionals)].map(targetNamed) : TARGETS,
    offline: values.offline ?? false,
    outDir: values.out ? resolve(values.out) : join(PROJECT_DIR, 'build'),
    baseUrl,
  };
}
