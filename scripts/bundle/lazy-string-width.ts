import type { Plugin } from 'esbuild';

const NAMESPACE = 'lazy-string-width';

/**
 * string-width builds large Unicode tables as it loads, and yargs measures its help text on every run.
 * This answers for plain ASCII at once, and loads the importer's own version of the package for anything else.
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
          if (typeof text === 'string' && /^[ -~\\n]*$/.test(text)) return text.replaceAll('\\n', '').length;
          const real = require(${JSON.stringify(path)});
          return (real.default ?? real)(text, options);
        };`,
    }));
  },
};
