import { join } from 'node:path';
import { build } from 'esbuild';
import { slimClientNode } from '../../../scripts/bundle/client-node.ts';

/** Bundles the driver with client-node cut down as in the plugin. */
export async function buildDriver(directory: string) {
  const outfile = join(directory, 'driver.cjs');
  const { metafile } = await build({
    entryPoints: [join(import.meta.dirname, 'driver.ts')],
    outfile,
    bundle: true,
    metafile: true,
    platform: 'node',
    format: 'cjs',
    plugins: [slimClientNode],
    define: { 'import.meta.url': 'importMetaUrl' },
    banner: { js: 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
  return { file: outfile, inputs: Object.keys(metafile.inputs) };
}
