import { resolve } from 'node:path';
import { UserError } from '../../shared/errors.ts';
import { listOf, nearMisses } from '../../shared/text.ts';
import type { ConnectionFlags } from './flags.ts';
import { findOwnPod } from './in-cluster.ts';
import type { ClusterEntry, UserEntry } from './kubeconfig-format.ts';
import { loadKubeconfig, type Kubeconfig } from './kubeconfig.ts';

/** Which server to reach, and as whom. */
export interface Target {
  readonly context: string;
  readonly namespace: string;
  readonly server: URL;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
}

/** Lays the flags over the kubeconfig, in the order of client-go's `clientcmd`. */
export function resolveTarget(flags: ConnectionFlags, env: NodeJS.ProcessEnv): Target {
  const config = loadKubeconfig(flags.kubeconfig, env);
  const contextName = flags.context || config.currentContext;
  const context = contextName ? named('context', contextName, config.contexts) : (config.contexts.get('') ?? {});
  const storedCluster = flags.cluster
    ? named('cluster', flags.cluster, config.clusters)
    : config.clusters.get(context.cluster ?? '');
  const storedUser = flags.user ? named('user', flags.user, config.users) : config.users.get(context.user ?? '');
  let cluster = withClusterFlags(storedCluster ?? {}, flags);
  let user = withUserFlags(storedUser ?? {}, flags);
  const pod = findOwnPod(env);

  if (!cluster.server) {
    // kubectl would go on to guess a server, which cannot be the one that was named.
    const clusterName = flags.cluster || context.cluster;
    if (clusterName) throw new UserError(`the kubeconfig gives no server for the cluster "${clusterName}"`);
    if (pod && !env.KUBERNETES_MASTER) {
      const authority = cluster['certificate-authority'] ?? pod.authorityFile;
      cluster = withClusterFlags({ server: pod.server, 'certificate-authority': authority }, flags);
      user = withUserFlags(flags.token ? {} : { tokenFile: pod.tokenFile }, flags);
    } else if (!pod) {
      cluster = { ...cluster, server: env.KUBERNETES_MASTER };
    }
  }
  if (!cluster.server) throw noCluster(config);

  const server = parseServer(cluster.server);
  return {
    context: contextName || server.origin,
    namespace: flags.namespace || context.namespace || pod?.namespace || 'default',
    server,
    cluster,
    user,
  };
}

function named<Entry>(kind: string, name: string, entries: ReadonlyMap<string, Entry>): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  const near = nearMisses(name, entries.keys());
  const choices = (near.length > 0 ? near : [...entries.keys()]).map((choice) => `"${choice}"`);
  const hint = choices.length > 0 ? `; it has ${listOf(choices, 5)}` : '';
  throw new UserError(`the kubeconfig has no ${kind} "${name}"${hint}`);
}

function noCluster({ files, contexts }: Kubeconfig): UserError {
  return new UserError(
    contexts.size > 0
      ? 'no cluster is chosen: pass --context, or run `kubectl config use-context`'
      : `no cluster is configured in ${listOf(files) || 'KUBECONFIG'}: set KUBECONFIG or pass --kubeconfig, ` +
          'or read manifests with -f',
  );
}

function withClusterFlags(stored: ClusterEntry, flags: ConnectionFlags): ClusterEntry {
  const { 'certificate-authority': authority, 'insecure-skip-tls-verify': insecure } = flags;
  return {
    ...stored,
    'disable-compression': flags['disable-compression'] || stored['disable-compression'],
    ...(flags.server && { server: flags.server, 'tls-server-name': undefined }),
    ...(flags['tls-server-name'] && { 'tls-server-name': flags['tls-server-name'] }),
    ...((authority || insecure) && {
      'certificate-authority': authority && resolve(authority),
      'certificate-authority-data': undefined,
      'insecure-skip-tls-verify': insecure,
    }),
  };
}

function withUserFlags(stored: UserEntry, flags: ConnectionFlags): UserEntry {
  const { 'client-certificate': certificate, 'client-key': key } = flags;
  return {
    ...stored,
    ...(certificate && { 'client-certificate': resolve(certificate), 'client-certificate-data': undefined }),
    ...(key && { 'client-key': resolve(key), 'client-key-data': undefined }),
    // As in kubectl, a tokenFile still comes first.
    token: flags.token || stored.token,
    username: flags.username || stored.username,
    password: flags.password || stored.password,
    as: flags.as || stored.as,
    'as-uid': flags['as-uid'] || stored['as-uid'],
    'as-groups': flags['as-group']?.length ? flags['as-group'] : stored['as-groups'],
    'as-user-extra': { ...stored['as-user-extra'], ...parseExtras(flags['as-user-extra'] ?? []) },
  };
}

function parseExtras(pairs: readonly string[]): Record<string, string[]> {
  const extras = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw new UserError(`--as-user-extra takes KEY=VALUE, not "${pair}"`);
    extras.set(key, [...(extras.get(key) ?? []), value]);
  }
  return Object.fromEntries(extras);
}

function parseServer(address: string): URL {
  const text = address.includes('://') ? address : `http://${address}`;
  // URL mends what Go refuses, such as a backslash or a third slash, and may then read another host.
  if (!/^https?:\/\/[^/\\\s][^\\\s]*$/i.test(text) || !URL.canParse(text)) {
    throw new UserError(`the server "${address.replace(/[^/]*@/, '')}" is not an http or https URL`);
  }
  return new URL(text);
}
