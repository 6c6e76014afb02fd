import { unescape } from 'node:querystring';

const DEFAULT_PORTS: Readonly<Record<string, number>> = { 'http:': 80, 'https:': 443 };
const SOCKS_PORT = 1080;

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return url.port ? Number(url.port) : (DEFAULT_PORTS[url.protocol] ?? SOCKS_PORT);
}

/** For messages: without the user and password that it may carry. */
export function displayed(url: URL): string {
  return `${url.protocol}//${url.host}${pathPrefix(url)}`;
}

export function pathPrefix(url: URL): string {
  return url.pathname.replace(/\/+$/, '');
}

export function basicAuthorization(userAndPassword: string): string {
  return `Basic ${Buffer.from(userAndPassword).toString('base64')}`;
}

export function urlAuthorization({ username, password }: URL): string | undefined {
  return username || password ? basicAuthorization(`${unescape(username)}:${unescape(password)}`) : undefined;
}
