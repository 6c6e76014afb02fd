import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { BINARY_NAME } from '../../src/shared/plugin.ts';
import { unicodeEscape } from '../../src/shared/text.ts';
import { output } from '../tools/process.ts';
import { PROJECT_DIR } from '../tools/script.ts';

/** If V8 refuses the compiled code, it compiles the source as usual. */
const LOADER = `
const { getRawAsset } = require('node:sea');
const { Script } = require('node:vm');
const options = { filename: '${BINARY_NAME}', cachedData: new Uint8Array(getRawAsset('cache')) };
const source = Buffer.from(getRawAsset('source')).toString('latin1');
new Script(source, options).runInThisContext()(require, __filename, __dirname, module, exports);
`;

export interface Program {
  readonly entry: string;
  /** By name, the files that the binary carries. */
  readonly assets: Readonly<Record<string, string>>;
}

/** Writes the bundle, its compiled code and their loader into `folder`. `node` is the Node that will be in the binary. */
export async function precompile(bundle: string, folder: string, node: string): Promise<Program> {
  const [entry, source, cache] = [join(folder, 'main.cjs'), join(folder, 'source.js'), join(folder, 'cache.bin')];
  // Names stay, for stack traces.
  const { code } = await transform(bundle.replace(/^#!.*/, ''), {
    minifyWhitespace: true,
    supported: { 'regexp-unicode-property-escapes': false },
  });
  // esbuild leaves other characters in regex literals, and decoding them would cost as much as loading the code.
  const ascii = code.replace(/[^\0-~]/g, unicodeEscape);
  await writeFile(source, `(function (require, __filename, __dirname, module, exports) {${ascii}})`);
  await output(node, ['--import=tsx', 'scripts/release/compile.ts', source, cache], { cwd: PROJECT_DIR });
  await writeFile(entry, LOADER);
  return { entry, assets: { source, cache } };
}
