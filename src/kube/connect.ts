import { parseDuration } from '../shared/duration.ts';
import { UserError } from '../shared/errors.ts';
import { HttpApiClient } from './api-client.ts';
import type { ApiClient, Host } from './client.ts';
import { Credentials } from './auth/credentials.ts';
import type { ConnectionFlags } from './config/flags.ts';
import { impersonationHeaders } from './auth/impersonation.ts';
import { chooseLogin } from './auth/login.ts';
import { chooseProxy } from './http/proxy.ts';
import { resolveTarget } from './config/target.ts';
import { Transport } from './http/transport.ts';
import { Wire, type WireSettings } from './http/wire.ts';

/** The level at which kubectl logs its requests. */
const REQUEST_VERBOSITY = 6;

/** Reads the configuration. Nothing is sent, and no credential plugin runs, until the first request. */
export async function connect(flags: ConnectionFlags, host: Host): Promise<ApiClient> {
  const timeout = parseDuration(flags['request-timeout'] || '0');
  if (timeout === undefined) {
    throw new UserError(`--request-timeout takes a duration such as 30s or 2m, not "${flags['request-timeout']}"`);
  }
  const target = resolveTarget(flags, host.env);
  const { server, cluster, user } = target;
  const settings: WireSettings = {
    server,
    proxy: chooseProxy(server, cluster['proxy-url'], host.env),
    headers: impersonationHeaders(user),
    compress: !cluster['disable-compression'],
    timeout: timeout || undefined,
    logRequests: Number(flags.v) >= REQUEST_VERBOSITY,
  };
  const credentials = new Credentials(target, await chooseLogin(target, flags, host), host.env);
  return new HttpApiClient(target, new Transport(new Wire(settings, host), credentials));
}
