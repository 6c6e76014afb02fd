import { BlockList, isIP } from 'node:net';
import { UserError } from '../../shared/errors.ts';
import { hostOf, portOf } from './address.ts';

const SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];

/** The proxy that kubectl would use: the cluster's own, else the environment's as Go reads it. */
export function chooseProxy(server: URL, configured: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  if (configured) return parseProxy(configured, 'proxy-url');
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = env[variable] || env[variable.toLowerCase()];
  const exemptions = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (!address || server.hostname === 'localhost' || exemptions.some((entry) => exempts(entry.trim(), server))) {
    return undefined;
  }
  return parseProxy(address.includes('://') ? address : `http://${address}`, variable);
}

function parseProxy(address: string, setting: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The address is not shown: it may hold a password.
  if (!url?.host || !SCHEMES.includes(url.protocol)) {
    throw new UserError(`${setting} must be an http, https or socks5 URL`);
  }
  return url;
}

function exempts(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inNetwork(host, network, Number(bits));

  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d*)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(server)) return false;
  const name = bracketed ?? plain ?? entry;
  if (isIP(name)) return inNetwork(host, name, isIP(name) === 4 ? 32 : 128);
  if (name === '' || isIP(host)) return false;
  // A leading dot leaves out the domain itself.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(host, family);
}
