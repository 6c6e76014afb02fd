import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { PROJECT_DIR } from '../tools/script.ts';

/** The text of the README and of every page of the docs, by its path in the project. */
export async function readPages(): Promise<Map<string, string>> {
  const names = await readdir(join(PROJECT_DIR, 'docs'), { recursive: true });
  const files = names.filter((name) => name.endsWith('.md')).map((name) => `docs/${name.replaceAll(sep, '/')}`);
  const pages = new Map<string, string>();
  for (const file of ['README.md', ...files.sort()]) pages.set(file, await readFile(join(PROJECT_DIR, file), 'utf8'));
  return pages;
}
