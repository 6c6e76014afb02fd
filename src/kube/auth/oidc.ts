import { messageOf, UserError } from '../../shared/errors.ts';
import type { Grant, GrantSource } from './credentials.ts';
import type { ConnectionFlags } from '../config/flags.ts';
import { parseObject } from '../../shared/json.ts';
import { runProgram } from './subprocess.ts';
import { resolveTarget } from '../config/target.ts';

/** kubectl takes a token for expired this long before it is. */
const EXPIRY_MARGIN = 10_000;
const REFRESH_LIMIT = '30s';
const FLAGS_PASSED_ON = [
  'kubeconfig',
  'context',
  'cluster',
  'user',
  'server',
  'certificate-authority',
  'insecure-skip-tls-verify',
  'tls-server-name',
] as const;

/**
 * The `oidc` auth-provider. A refresh may use up the refresh token, so its successor must be saved in the kubeconfig,
 * under kubectl's lock. client-node saves nothing, which would log the user out; so kubectl does the refresh.
 */
export function oidcSource(flags: ConnectionFlags, env: NodeJS.ProcessEnv): GrantSource {
  const storedGrant = (): Grant | undefined => {
    const token = resolveTarget(flags, env).user['auth-provider']?.config?.['id-token'] ?? '';
    const claims = parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    const expires = Number(claims?.exp) * 1000 - EXPIRY_MARGIN;
    return expires > Date.now() ? { token, expires } : undefined;
  };

  const refresh = async (signal: AbortSignal): Promise<Grant> => {
    const passed = FLAGS_PASSED_ON.flatMap((name) => (flags[name] ? [`--${name}=${flags[name]}`] : []));
    const args = ['get', '--raw=/version', `--request-timeout=${REFRESH_LIMIT}`, ...passed];
    await runProgram('kubectl', args, { env, interactive: false, signal }).catch((error: unknown) => {
      throw new UserError(`the OIDC token has expired, and kubectl cannot be run to refresh it: ${messageOf(error)}`);
    });
    const grant = storedGrant();
    if (!grant) throw new UserError('the OIDC token has expired and could not be refreshed: log in again');
    return grant;
  };

  return async (signal) => storedGrant() ?? refresh(signal);
}
