import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { BINARY_NAME } from '../../src/shared/plugin.ts';
import { unicodeEscape } from '../../src/shared/text.ts';
import { bundle } from '../bundle/bundle.ts';

/** V8 refuses code that was compiled under other flags, so the builder and the binary must both have these. */
export const SNAPSHOT_FLAGS = [
  // It would let the old heap double between collections.
  '--heap-growing-percent=25',
  // Its best compiler costs a run of seconds more than it saves.
  '--no-turbofan',
  // What that implies, which V8 works out only at a start. Without them, Node compiles its own modules anew.
  '--no-osr-from-maglev',
  '--max-maglev-inlined-bytecode-size=460',
  '--min-maglev-inlining-frequency=0.1',
  // A short run would end before most of what it had compiled was of use.
  '--invocation-count-for-maglev=3000',
  '--regexp-tier-up-ticks=30',
  '--no-regexp-peephole-optimization',
];

/** Compiles every function of ours now, so that none is compiled at run time. */
const builderOf = (sourceFile: string): string => `
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const source = require('node:fs').readFileSync(${JSON.stringify(sourceFile)}, 'latin1');
setFlagsFromString('--no-lazy');
const script = new Script(source, { filename: '${BINARY_NAME}' });
setFlagsFromString('--lazy');
setFlagsFromString('${SNAPSHOT_FLAGS.join(' ')}');
script.runInThisContext()(require, '/${BINARY_NAME}');
`;

/** Writes into `folder` the program that Node runs to take a start-up snapshot, and returns its path. */
export async function writeSnapshotBuilder(folder: string): Promise<string> {
  const [builder, source] = [join(folder, 'builder.cjs'), join(folder, 'source.js')];
  const preloaded = await bundle('scripts/release/preloaded.ts');
  // Names stay, for stack traces.
  const { code } = await transform(preloaded.code.replace(/^#!.*/, ''), {
    minifyWhitespace: true,
    supported: { 'regexp-unicode-property-escapes': false },
  });
  // esbuild leaves other characters in regex literals, and one of them would double the size of the source.
  const ascii = code.replace(/[^\0-~]/g, unicodeEscape);
  await writeFile(source, `(function (require, __filename) {${ascii}})`);
  await writeFile(builder, builderOf(source));
  return builder;
}
