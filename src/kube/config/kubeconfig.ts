import { delimiter, dirname, resolve, sep } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { boolYaml11Tag, CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { messageOf, UserError } from '../../shared/errors.ts';
import { inKubeDirectory, readIfPresent, readRequired } from './files.ts';
import { toKubeconfigFile } from './kubeconfig-format.ts';
import type { ClusterEntry, ContextEntry, KubeconfigFile, UserEntry } from './kubeconfig-format.ts';

/** The files merged as kubectl merges them: the first to give a name or the current context wins. */
export interface Kubeconfig {
  /** Those that were looked for, whether or not they exist. */
  readonly files: readonly string[];
  readonly currentContext: string | undefined;
  readonly clusters: ReadonlyMap<string, ClusterEntry>;
  readonly users: ReadonlyMap<string, UserEntry>;
  readonly contexts: ReadonlyMap<string, ContextEntry>;
}

export function loadKubeconfig(explicitFile: string | undefined, env: NodeJS.ProcessEnv): Kubeconfig {
  const listed = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter).filter(Boolean) : [inKubeDirectory('config', env)];
  const files = explicitFile ? [explicitFile] : [...new Set(listed)];
  const clusters = new Map<string, ClusterEntry>();
  const users = new Map<string, UserEntry>();
  const contexts = new Map<string, ContextEntry>();
  let currentContext: string | undefined;

  for (const file of files) {
    const content = (explicitFile ? readRequired : readIfPresent)(file, 'kubeconfig');
    if (!content) continue;
    const config = parse(content, file);
    const directory = dirname(file);
    currentContext ||= config['current-context'];
    for (const { name = '', cluster = {} } of config.clusters ?? []) {
      if (!clusters.has(name)) clusters.set(name, withClusterPaths(cluster, directory));
    }
    for (const { name = '', user = {} } of config.users ?? []) {
      if (!users.has(name)) users.set(name, withUserPaths(user, directory));
    }
    for (const { name = '', context = {} } of config.contexts ?? []) {
      if (!contexts.has(name)) contexts.set(name, context);
    }
  }
  return { files, currentContext, clusters, users, contexts };
}

function parse(content: Buffer, file: string): KubeconfigFile {
  try {
    const [document] = loadAll(legacyHookDecode(content), {
      schema: CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag),
      json: true,
    });
    const config = toKubeconfigFile(document);
    for (const section of ['clusters', 'users', 'contexts'] as const) {
      const names = (config[section] ?? []).map(({ name = '' }) => name);
      const repeated = names.find((name, index) => names.indexOf(name) < index);
      if (repeated !== undefined) throw new Error(`two ${section} are named "${repeated}"`);
    }
    return config;
  } catch (error) {
    // The parser's message quotes the file, secrets and all.
    const cause =
      error instanceof YAMLException ? `invalid YAML at line ${(error.mark?.line ?? 0) + 1}` : messageOf(error);
    throw new UserError(`cannot use the kubeconfig ${file}: ${cause}`);
  }
}

function withClusterPaths(cluster: ClusterEntry, directory: string): ClusterEntry {
  const authority = cluster['certificate-authority'];
  return { ...cluster, 'certificate-authority': authority && resolve(directory, authority) };
}

function withUserPaths(user: UserEntry, directory: string): UserEntry {
  const absolute = (file: string | undefined): string | undefined => file && resolve(directory, file);
  return {
    ...user,
    'client-certificate': absolute(user['client-certificate']),
    'client-key': absolute(user['client-key']),
    tokenFile: absolute(user.tokenFile),
    // A bare name is looked up on the PATH.
    exec: user.exec?.command?.includes(sep) ? { ...user.exec, command: absolute(user.exec.command) } : user.exec,
  };
}
