import { UserError } from '../../shared/errors.ts';
import type { Host } from '../client.ts';
import type { GrantSource } from './credentials.ts';
import { readRequired } from '../config/files.ts';
import type { ConnectionFlags } from '../config/flags.ts';
import type { Target } from '../config/target.ts';

const TOKEN_FILE_LIFE = 60_000;

/** Where the credentials that change over time come from. Undefined where they are fixed, or there are none. */
export async function chooseLogin(
  target: Target,
  flags: ConnectionFlags,
  host: Host,
): Promise<GrantSource | undefined> {
  refuseContradictions(target);
  const { server, cluster, user } = target;
  if (server.protocol === 'http:') return undefined;
  if (user.tokenFile) return tokenFileSource(user.tokenFile, user.token);
  if (user.token || user.username) return undefined;
  if (user.exec && !user['client-certificate'] && !user['client-certificate-data']) {
    const { pluginSource } = await import('./credential-plugin.ts');
    return pluginSource(user.exec, cluster, flags, host);
  }
  const provider = user['auth-provider'];
  if (!provider) return undefined;
  if (provider.name !== 'oidc') {
    throw new UserError(
      `the auth-provider "${provider.name ?? ''}" is no longer part of kubectl: use your provider's credential plugin`,
    );
  }
  const { oidcSource } = await import('./oidc.ts');
  return oidcSource(flags, host.env);
}

function refuseContradictions({ context, cluster, user }: Target): void {
  const certificate = user['client-certificate'] || user['client-certificate-data'];
  const authority = cluster['certificate-authority'] || cluster['certificate-authority-data'];
  const faults = {
    'both certificate-authority and certificate-authority-data':
      cluster['certificate-authority'] && cluster['certificate-authority-data'],
    'both a certificate authority and insecure-skip-tls-verify': authority && cluster['insecure-skip-tls-verify'],
    'both client-certificate and client-certificate-data':
      user['client-certificate'] && user['client-certificate-data'],
    'both client-key and client-key-data': certificate && user['client-key'] && user['client-key-data'],
    'a client certificate without its key': certificate && !user['client-key'] && !user['client-key-data'],
    'both a token and a username or password': user.token && (user.username || user.password),
    'both exec and auth-provider': user.exec && user['auth-provider'],
  };
  const [fault] = Object.entries(faults).find(([, present]) => present) ?? [];
  if (fault) throw new UserError(`the settings for "${context}" have ${fault}`);
}

function tokenFileSource(file: string, fallback: string | undefined): GrantSource {
  let token = fallback;
  return async () => {
    try {
      token = readRequired(file, 'token file').toString().trim() || token;
      if (!token) throw new UserError(`the token file ${file} is empty`);
    } catch (error) {
      // The last good token serves while the file is being replaced.
      if (!token) throw error;
    }
    return { token, expires: Date.now() + TOKEN_FILE_LIFE };
  };
}
