// Loaded before the plugin, with --expose-gc. Prints the most memory that was in use after a full collection.
const { writeSync } = require('node:fs');

let most = 0;
function sample() {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  most = Math.max(most, heapUsed + external);
}

(function sampleOften() {
  sample();
  setTimeout(sampleOften, 200).unref();
})();

// No timer fires while the report is worked out, so look once more as it is printed.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (...args) => {
  process.stdout.write = write;
  sample();
  return write(...args);
};
process.on('exit', () => writeSync(2, `live heap: ${most}\n`));
