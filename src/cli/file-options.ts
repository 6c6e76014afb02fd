import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { FileOptions } from '../engine/request.ts';
import { UserError } from '../shared/errors.ts';
import type { Options } from './options.ts';

export function fileOptionsOf(options: Options): FileOptions | undefined {
  // As in kubectl, commas separate names. A file that has one in its name is still found.
  const inputs = options
    .list('filename')
    .flatMap((names) => (existsSync(names) || names.includes('://') ? names : names.split(',')));
  const overlays = options.list('kustomize');
  const globs = options.list('exclude');
  for (const [flag, values] of Object.entries({ '-f': inputs, '-k': overlays, '--exclude': globs })) {
    if (values.includes('')) throw new UserError(`${flag} was given an empty name`);
  }
  for (const flag of ['live', 'recursive', 'exclude', 'write', 'diff']) {
    const isGiven = options.has(flag) || options.list(flag).length > 0;
    if (isGiven && inputs.length === 0 && (flag !== 'live' || overlays.length === 0))
      throw new UserError(`--${flag} goes with -f`);
  }
  if ((options.has('write') || options.has('diff')) && inputs.includes('-'))
    throw new UserError('--write and --diff need files, and -f - is none');
  if (!options.readsFiles) return undefined;

  const { file = '', exclude: configured = [] } = options.config ?? {};
  const exclude = [...globs.map((glob) => ({ glob })), ...configured.map((glob) => ({ glob, base: dirname(file) }))];
  return { inputs, overlays, exclude, recursive: options.has('recursive'), live: options.has('live') };
}
