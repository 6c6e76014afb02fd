import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { BINARY_NAME } from '../../src/shared/plugin.ts';
import { unicodeEscape } from '../../src/shared/text.ts';
import { bundle } from '../bundle/bundle.ts';
import { PROJECT_DIR } from '../tools/script.ts';

/** V8 refuses code that was compiled under other flags, so the builder and the binary must both have these. */
export const SNAPSHOT_FLAGS = [
  // It would let the old heap double between collections.
  '--heap-growing-percent=25',
  // While a busy machine starves the marking thread, garbage would pile up by tens of MiB.
  '--no-incremental-marking',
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

/**
 * Loads the plugin twice from one script. The first copy runs the usual commands and is thrown away, and the second,
 * which is kept, shares the functions that V8 compiled for it. All functions would take longer to load than they save.
 */
const builderOf = (sourceFile: string, rehearsal: string, home: string): string => `
const { setFlagsFromString, startupSnapshot } = require('node:v8');
const { Script } = require('node:vm');
const { readFileSync } = require('node:fs');
setFlagsFromString('${SNAPSHOT_FLAGS.join(' ')}');
function compile(file) {
  const define = new Script(readFileSync(file, 'latin1'), { filename: '${BINARY_NAME}' }).runInThisContext();
  return (require) => define({}, require, '/${BINARY_NAME}');
}
const loadPlugin = compile(${JSON.stringify(sourceFile)});
compile(${JSON.stringify(rehearsal)})(require)
  .rehearse(loadPlugin, ${JSON.stringify(home)}, ${JSON.stringify(join(PROJECT_DIR, 'examples'))})
  .then(() => startupSnapshot.setDeserializeMainFunction(loadPlugin(require).runProcess));
`;

/** Writes into `folder` the program that Node runs to take a start-up snapshot, and returns its path. */
export async function writeSnapshotBuilder(folder: string): Promise<string> {
  const [builder, source, rehearsal] = [
    join(folder, 'builder.cjs'),
    join(folder, 'source.js'),
    join(folder, 'rehearsal.js'),
  ];
  await writeFile(source, await asFunction('scripts/release/preloaded.ts'));
  await writeFile(rehearsal, await asFunction('scripts/release/rehearsal/rehearse.ts'));
  await writeFile(builder, builderOf(source, rehearsal, folder));
  return builder;
}

/** The source of a function that loads the module and returns its exports. */
async function asFunction(entry: string): Promise<string> {
  const bundled = await bundle(entry);
  // With no `format`, the names at the top level stay, for stack traces.
  const { code } = await transform(bundled.code.replace(/^#!.*/, ''), {
    minify: true,
    supported: { 'regexp-unicode-property-escapes': false },
  });
  // esbuild leaves other characters in regex literals, and one of them would double the size of the source.
  const ascii = code.replace(/[^\0-~]/g, unicodeEscape);
  return `(function (module, require, __filename) {${ascii};return module.exports})`;
}
