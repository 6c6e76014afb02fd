import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { create } from 'tar';

/** Packs the files of `folder`, with no folder above them, as a zip or a tar.gz by the name of `file`. */
export async function writeArchive(file: string, folder: string): Promise<void> {
  const names = (await readdir(folder)).sort();
  if (file.endsWith('.zip')) {
    const entries = await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))] as const));
    await writeFile(file, zipSync(Object.fromEntries(entries)));
  } else {
    await create({ file, cwd: folder, gzip: true, portable: true }, names);
  }
}
