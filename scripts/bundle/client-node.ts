import type { Plugin } from 'esbuild';

/** What client-node's `config.js` imports for work that src/kube does itself, and the names that it takes. */
const UNUSED: Readonly<Record<string, readonly string[]>> = {
  './gen/index.js': ['createConfiguration', 'ServerConfiguration'],
  './middleware.js': ['setHeaderMiddleware'],
  undici: ['Agent', 'ProxyAgent'],
  hpagent: ['HttpProxyAgent', 'HttpsProxyAgent'],
  socks: ['SocksClient'],
  'socks-proxy-agent': ['SocksProxyAgent'],
  'jsonpath-plus': ['JSONPath'],
  'openid-client': ['discovery', 'refreshTokenGrant', 'customFetch'],
};

/** What it touches as it turns a cluster and a user into TLS options, and then leaves unused. */
const INERT: Readonly<Record<string, string>> = {
  'node:child_process': 'export default {};',
  'node:https': 'export default { Agent: class {} };',
};

const NAMESPACE = 'unused-by-client-node';

/** Leaves those modules out of the bundle: loading them would take longer than the rest of a short run. */
export const slimClientNode: Plugin = {
  name: 'slim-client-node',
  setup(build) {
    const names = Object.keys({ ...UNUSED, ...INERT });
    const filter = new RegExp(`^(${names.join('|').replaceAll('.', '\\.')})$`);
    build.onResolve({ filter }, ({ path, importer }) =>
      /[\\/]@kubernetes[\\/]client-node[\\/]/.test(importer) ? { path, namespace: NAMESPACE } : undefined,
    );
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({ contents: INERT[path] ?? refusing(path) }));
  },
};

function refusing(path: string): string {
  return (UNUSED[path] ?? [])
    .map((name) => `export function ${name}() { throw new Error('${path} is left out of this build'); }`)
    .join('\n');
}
