import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import tls from 'node:tls';
import { messageOf, UserError } from '../../shared/errors.ts';
import { readRequired } from '../config/files.ts';

export interface TlsSettings {
  /** Made once: it is the costly part of a handshake. */
  readonly secureContext: tls.SecureContext;
  readonly verify: boolean;
  readonly serverName: string | undefined;
}

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

export function secureSettings(options: RequestOptions, env: NodeJS.ProcessEnv): TlsSettings {
  const { ca, cert, key, servername } = options;
  const verify = options.rejectUnauthorized !== false;
  if (Buffer.isBuffer(ca) && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw new UserError('the certificate authority is not a PEM certificate');
  }
  try {
    const roots = ca ?? (verify ? systemRoots(env) : []);
    // Go trusts whatever certificate it is given, an intermediate one too.
    const secureContext = tls.createSecureContext({ ca: roots, cert, key, allowPartialTrustChain: true });
    return { secureContext, verify, serverName: servername };
  } catch (error) {
    throw new UserError(`cannot use the client certificate and its key: ${messageOf(error)}`);
  }
}

/** kubectl trusts the operating system's authorities, where Node would trust only those that it was built with. */
function systemRoots(env: NodeJS.ProcessEnv): (string | Buffer)[] {
  if (env.SSL_CERT_FILE && existsSync(env.SSL_CERT_FILE)) return [readRequired(env.SSL_CERT_FILE, 'SSL_CERT_FILE')];
  // Since Node 22.15.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  const bundle = SYSTEM_BUNDLES.find((file) => existsSync(file));
  const system = getCACertificates?.('system') ?? (bundle ? [readRequired(bundle, 'list of authorities')] : []);
  // On Linux that list is complete. Elsewhere the public authorities are kept apart from it.
  return process.platform === 'linux' && system.length > 0 ? system : [...system, ...tls.rootCertificates];
}

export function tlsOptions(host: string, settings: TlsSettings): tls.ConnectionOptions {
  const name = settings.serverName || host;
  return {
    host: name,
    servername: isIP(name) ? undefined : name,
    secureContext: settings.secureContext,
    rejectUnauthorized: settings.verify,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
  };
}
