import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { UserError } from '../../src/shared/errors.ts';
import { VERSION } from '../../src/shared/plugin.ts';
import { PROJECT_DIR } from '../tools/script.ts';
import { archiveName, targetName, type Target } from './targets.ts';

export interface KrewPlatform {
  readonly selector?: { readonly matchLabels?: Readonly<Record<string, string>> };
  readonly bin?: string;
  readonly uri?: string;
  readonly sha256?: string;
}

export interface KrewManifest {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata?: { readonly name?: string };
  readonly spec?: {
    readonly version?: string;
    readonly shortDescription?: string;
    readonly platforms?: readonly KrewPlatform[];
  };
}

export interface BuiltArchive {
  readonly target: Target;
  readonly sha256: string;
}

/** plugin.yaml, cut down to the archives that were built, with the version and their addresses and digests. */
export async function krewManifest(archives: readonly BuiltArchive[], baseUrl?: string): Promise<KrewManifest> {
  const source = load(await readFile(join(PROJECT_DIR, 'plugin.yaml'), 'utf8')) as KrewManifest;
  const folder = baseUrl ? baseUrl.replace(/\/*$/, '/') : '';
  const platforms = archives.map(({ target, sha256 }) => {
    const platform = source.spec?.platforms?.find(
      ({ selector }) => selector?.matchLabels?.os === target.os && selector.matchLabels.arch === target.arch,
    );
    if (!platform) throw new UserError(`plugin.yaml has no platform for ${targetName(target)}`);
    return { ...platform, uri: folder + archiveName(target), sha256 };
  });
  return { ...source, spec: { version: `v${VERSION}`, ...source.spec, platforms } };
}
