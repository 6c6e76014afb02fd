import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { newClusters, newUsers } from '@kubernetes/client-node/dist/config_types.js';
import { messageOf, UserError } from '../../shared/errors.ts';
import { basicAuthorization, urlAuthorization } from '../http/address.ts';
import type { Target } from '../config/target.ts';
import { secureSettings, type TlsSettings } from '../http/tls.ts';

/** What a token file, a plugin or an identity provider hands out. */
export interface Grant {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** Milliseconds since the epoch. */
  readonly expires?: number;
}

export type GrantSource = (signal: AbortSignal) => Promise<Grant>;

export interface Credential {
  readonly authorization: string | undefined;
  /** Undefined for an http server. */
  readonly tls: TlsSettings | undefined;
}

/** The credential of the moment. It is obtained once, however many requests wait for it. */
export class Credentials {
  readonly #target: Target;
  readonly #source: GrantSource | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #closed = new AbortController();
  #pending: Promise<Credential> | undefined;
  #held: Credential | undefined;
  #expires = Infinity;
  readonly #accepted = new WeakSet<Credential>();

  constructor(target: Target, source: GrantSource | undefined, env: NodeJS.ProcessEnv) {
    this.#target = target;
    this.#source = source;
    this.#env = env;
  }

  /** A failure stands, so that a login which was turned down is not asked for again. */
  current(): Promise<Credential> {
    if (Date.now() >= this.#expires) this.#forget();
    return (this.#pending ??= this.#obtain());
  }

  markAccepted(credential: Credential): void {
    this.#accepted.add(credential);
  }

  /** After a 401: whether another try may fare better. It may if the credential worked once and has run out since. */
  renew(refused: Credential): boolean {
    if (!this.#source || !this.#accepted.has(refused)) return false;
    if (refused === this.#held) this.#forget();
    return true;
  }

  close(): void {
    this.#closed.abort();
  }

  #forget(): void {
    this.#pending = this.#held = undefined;
    this.#expires = Infinity;
  }

  async #obtain(): Promise<Credential> {
    const grant = (await this.#source?.(this.#closed.signal)) ?? {};
    this.#held = await toCredential(this.#target, grant, this.#env);
    // One that is expired on arrival tells of a wrong clock. The server will say if it is no good.
    if (grant.expires !== undefined && grant.expires > Date.now()) this.#expires = grant.expires;
    return this.#held;
  }
}

async function toCredential(target: Target, grant: Grant, env: NodeJS.ProcessEnv): Promise<Credential> {
  const { server } = target;
  const inAddress = urlAuthorization(server);
  // As in kubectl, nothing of the kubeconfig's user is sent in the clear.
  if (server.protocol === 'http:') return { authorization: inAddress, tls: undefined };

  const options = await httpsOptions(target);
  const token = grant.token ?? target.user.token;
  if (token && /[^ -~]/.test(token)) throw new UserError('the token has a line break or another unprintable character');
  return {
    authorization: token ? `Bearer ${token}` : options.auth ? basicAuthorization(options.auth) : inAddress,
    tls: secureSettings(grant.cert ? { ...options, cert: grant.cert, key: grant.key } : options, env),
  };
}

/** client-node gets only the fixed credentials: it runs plugins and refreshes tokens unlike kubectl. */
async function httpsOptions({ server, cluster, user }: Target): Promise<RequestOptions> {
  const hasCertificate = user['client-certificate'] || user['client-certificate-data'];
  const fixed = {
    ...(hasCertificate && user),
    exec: undefined,
    'auth-provider': undefined,
    username: user.username,
    password: user.password ?? '',
  };
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: newClusters([{ name: 'target', cluster: { ...cluster, server: server.href, 'proxy-url': undefined } }]),
    users: newUsers([{ name: 'target', user: fixed }]),
    contexts: [{ name: 'target', cluster: 'target', user: 'target' }],
    currentContext: 'target',
  });
  const options: RequestOptions = {};
  try {
    await config.applyToHTTPSOptions(options);
  } catch (error) {
    throw new UserError(`cannot read a certificate or key: ${messageOf(error)}`);
  }
  return options;
}
