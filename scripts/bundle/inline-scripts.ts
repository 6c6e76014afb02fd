import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Plugin } from 'esbuild';

const SCRIPT_READ = /readFileSync\(\s*new URL\('([^']+\.(?:sh|awk))', import\.meta\.url\),\s*'utf8',?\s*\)/g;

/** The source reads the probe's scripts from beside itself, which needs no loader. The bundle carries their text. */
export const inlineScripts: Plugin = {
  name: 'inline-scripts',
  setup(build) {
    build.onLoad({ filter: /[\\/]src[\\/](facts|sources)[\\/].*\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: readFileSync(path, 'utf8').replace(SCRIPT_READ, (_, file: string) =>
        JSON.stringify(readFileSync(join(dirname(path), file), 'utf8')),
      ),
    }));
  },
};
