import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../../src/shared/errors.ts';
import { PROJECT_DIR } from '../tools/script.ts';

export const NOTICES_FILE = 'THIRD_PARTY_NOTICES.txt';

interface PackageManifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
}

export function notice(title: string, text: string): string {
  const rule = '='.repeat(78);
  return `${rule}\n${title}\n${rule}\n\n${text.trim()}\n\n`;
}

/** The licence texts of the packages that these files belong to. */
export async function packageNotices(files: readonly string[]): Promise<string> {
  const folders = files.flatMap((file) => /^(?:[\w-]{2,}:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []);
  const notices = await Promise.all([...new Set(folders)].map((folder) => packageNotice(resolve(PROJECT_DIR, folder))));
  return [...new Set(notices)].sort().join('');
}

async function packageNotice(folder: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json')) as PackageManifest;
  const names = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)\b/i.test(file));
  const texts = await Promise.all(names.sort().map(read));
  if (texts.length === 0 && !license) throw new UserError(`${name} is in the bundle, but states no licence`);
  return notice(`${name} ${version}`, texts.join('\n') || `Under the ${license} licence; the package holds no text.`);
}
