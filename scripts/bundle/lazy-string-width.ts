import type { Plugin } from 'esbuild';

const NAMESPACE = 'lazy-string-width';

/** Colour codes and line ends. */
const INVISIBLE = String.raw`/\x1b\[[\d;]*m|\n/g`;
/** ASCII, and what tables are drawn with: the middle dot, the ellipsis and the box lines. */
const NARROW_ONLY = String.raw`/^[ -~\xb7\u2026\u2500-\u257f]*$/`;

/**
 * string-width builds large Unicode tables as it loads, and yargs measures its help text on every run.
 * This answers for our own text at once, and loads the importer's own version of the package for anything else.
 */
export const lazyStringWidth: Plugin = {
  name: NAMESPACE,
  setup(build) {
    build.onResolve({ filter: /^string-width$/, namespace: 'file' }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === NAMESPACE) return undefined;
      const real = await build.resolve(path, { kind, resolveDir, pluginData: NAMESPACE });
      return real.errors.length > 0 ? { errors: real.errors } : { path: real.path, namespace: NAMESPACE };
    });
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
      resolveDir: build.initialOptions.absWorkingDir,
      contents: `
        module.exports = (text, options) => {
          if (typeof text === 'string' && options?.ambiguousIsNarrow !== false) {
            const shown = options?.countAnsiEscapeCodes ? text : text.replace(${INVISIBLE}, '');
            if (${NARROW_ONLY}.test(shown)) return shown.length;
          }
          const real = require(${JSON.stringify(path)});
          return (real.default ?? real)(text, options);
        };`,
    }));
  },
};
