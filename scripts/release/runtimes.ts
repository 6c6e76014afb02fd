import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { condaPrefix } from '../tools/cache.ts';
import { output } from '../tools/process.ts';
import { NODE_VERSION, nodeArch, type Target } from './targets.ts';

/** Where the Node inside each binary comes from. */
export interface Runtimes {
  /** pkg keeps its copies of Node under this HOME. */
  readonly home: string;
  /** A Node that is new enough to run pkg itself. */
  readonly node: string;
  /** Node's licence file. Call it after pkg has built the target. */
  licence(target: Target): Promise<string>;
}

/** pkg downloads Node's own builds, and checks them against the published digests. */
export async function officialRuntimes(): Promise<Runtimes> {
  const home = homedir();
  const runsPkg = Number.parseInt(process.versions.node, 10) >= 22;
  return {
    home,
    node: runsPkg ? process.execPath : join(await condaPrefix('nodejs-24', ['nodejs=24']), 'bin/node'),
    async licence(target) {
      const { name, archive } = pkgCacheEntry(home, target);
      const member = `${name}/LICENSE`;
      if (target.os !== 'windows') return output('tar', ['-xzOf', archive, member]);
      const files = unzipSync(await readFile(archive), { filter: (file) => file.name === member });
      if (!files[member]) throw new Error(`${archive} does not hold ${member}`);
      return strFromU8(files[member]);
    },
  };
}

/** pkg takes `archive` and `executable` as they are when an `.ok` file stands beside each. */
export function pkgCacheEntry(home: string, target: Target): { name: string; archive: string; executable: string } {
  const windows = target.os === 'windows';
  const name = `node-v${NODE_VERSION}-${windows ? 'win' : target.os}-${nodeArch(target)}`;
  const stem = join(home, '.pkg-cache/sea', name);
  return windows
    ? { name, archive: `${stem}.zip`, executable: `${stem}.exe` }
    : { name, archive: `${stem}.tar.gz`, executable: join(stem, 'bin/node') };
}
