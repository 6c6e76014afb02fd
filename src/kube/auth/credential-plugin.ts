import { isatty } from 'node:tty';
import {
  checkExecCredentialPluginPolicy,
  parseKubercExecCredentialPluginPolicy,
} from '@kubernetes/client-node/dist/exec_credential_policy.js';
import { load } from 'js-yaml';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { Host } from '../client.ts';
import type { Grant, GrantSource } from './credentials.ts';
import { inKubeDirectory, readIfPresent, readRequired } from '../config/files.ts';
import type { ConnectionFlags } from '../config/flags.ts';
import { isRecord, parseObject } from '../../shared/json.ts';
import type { ClusterEntry, PluginEntry } from '../config/kubeconfig-format.ts';
import { runProgram } from './subprocess.ts';

const GROUP = 'client.authentication.k8s.io';

/** The `exec` entry of a kubeconfig's user. */
export function pluginSource(
  plugin: PluginEntry,
  cluster: ClusterEntry,
  flags: ConnectionFlags,
  host: Host,
): GrantSource {
  const { command, apiVersion, args = [] } = plugin;
  if (!command) throw new UserError("the kubeconfig's exec entry has no command");
  const failure = (what: string): UserError => new UserError(`the credential plugin ${command} ${what}`);
  if (apiVersion !== `${GROUP}/v1` && apiVersion !== `${GROUP}/v1beta1`) {
    throw failure(`needs apiVersion ${GROUP}/v1 or v1beta1 in the kubeconfig`);
  }
  const mode = plugin.interactiveMode || (apiVersion.endsWith('beta1') ? 'IfAvailable' : '');
  if (!['Never', 'IfAvailable', 'Always'].includes(mode)) {
    throw failure('needs interactiveMode Never, IfAvailable or Always in the kubeconfig');
  }

  return async (signal) => {
    const interactive = mode !== 'Never' && isatty(0);
    if (mode === 'Always' && !interactive) throw failure('needs a terminal, and standard input is not one');
    const spec = { cluster: plugin.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive };
    const env = {
      ...host.env,
      ...Object.fromEntries((plugin.env ?? []).map(({ name = '', value = '' }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    };
    const program = permitted(command, flags, host.env);
    // Its prompts must not land in the middle of a progress line.
    host.status.progress('');
    const result = await runProgram(program, args, { env, interactive, signal }).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw failure(`cannot run: ${messageOf(error)}`);
      throw failure(`was not found${plugin.installHint ? `: ${plugin.installHint.trim().replace(/\s+/g, ' ')}` : ''}`);
    });
    if (result.failure) throw failure(`failed with ${result.failure}`);
    const grant = parseGrant(result.stdout, apiVersion);
    if (typeof grant === 'string') throw failure(grant);
    return grant;
  };
}

/** The program to run, unless the user's kuberc forbids it. */
function permitted(command: string, flags: ConnectionFlags, env: NodeJS.ProcessEnv): string {
  if (env.KUBERC === 'off' || env.KUBECTL_KUBERC === 'false') return command;
  const explicit = flags.kuberc || env.KUBERC;
  const file = explicit || inKubeDirectory('kuberc', env);
  const content = (explicit ? readRequired : readIfPresent)(file, 'kuberc')?.toString() ?? '';
  // The rest of the file is about kubectl's own commands, in versions that client-node may not read.
  if (!/^[^#\n]*credentialPlugin/m.test(content)) return command;
  try {
    const policy = parseKubercExecCredentialPluginPolicy(content);
    return checkExecCredentialPluginPolicy(policy, command, env);
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error).split('\n', 1).join('')}`);
  }
}

function clusterInfo(cluster: ClusterEntry): object {
  const file = cluster['certificate-authority'];
  const authority = file && readRequired(file, 'certificate authority').toString('base64');
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'] || undefined,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': authority || cluster['certificate-authority-data'] || undefined,
    'proxy-url': cluster['proxy-url'] || undefined,
    'disable-compression': cluster['disable-compression'] || undefined,
    config: cluster.extensions?.find(({ name }) => name === `${GROUP}/exec`)?.extension ?? null,
  };
}

/** The grant, or what is wrong with it. The output itself is never quoted. */
function parseGrant(output: string, apiVersion: string): Grant | string {
  const answer = parseObject(output) ?? parseYaml(output);
  if (!isRecord(answer) || !isRecord(answer.status)) return 'did not print an ExecCredential with a status';
  if (answer.apiVersion !== apiVersion) return `answered in another apiVersion than the kubeconfig's ${apiVersion}`;
  const { status } = answer;
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (field) => (typeof status[field] === 'string' && status[field]) || undefined,
  );
  if (!token && !cert && !key) return 'gave neither a token nor a certificate';
  if (!cert !== !key) return 'gave only one of a certificate and its key';
  return { token, cert, key, expires: expiry ? Date.parse(expiry) : undefined };
}

/** kubectl takes YAML from a plugin too. */
function parseYaml(output: string): unknown {
  try {
    return load(output);
  } catch {
    return undefined;
  }
}
