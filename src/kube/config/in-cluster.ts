import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { readIfPresent } from './files.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface OwnPod {
  readonly server: string;
  readonly tokenFile: string;
  readonly authorityFile: string | undefined;
  readonly namespace: string | undefined;
}

/** What the pod that we run in knows of its cluster, if we run in one. */
export function findOwnPod(env: NodeJS.ProcessEnv): OwnPod | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = `${SERVICE_ACCOUNT}/token`;
  const authorityFile = `${SERVICE_ACCOUNT}/ca.crt`;
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    tokenFile,
    authorityFile: existsSync(authorityFile) ? authorityFile : undefined,
    namespace: env.POD_NAMESPACE || readIfPresent(`${SERVICE_ACCOUNT}/namespace`, 'namespace file')?.toString().trim(),
  };
}
