import { expect, test } from 'vitest';
import { chooseProxy } from '../../src/kube/http/proxy.ts';

const PROXY = 'http://proxy.test:3128/';
const chosen = (server, env, configured?) => chooseProxy(new URL(server), configured, env)?.href;

test.each([
  ['https://api.corp.test', '*', true],
  ['https://api.corp.test', 'other.test, CORP.test', true],
  ['https://corp.test', 'corp.test', true],
  ['https://mycorp.test', 'corp.test', false],
  ['https://corp.test', '.corp.test', false],
  ['https://api.corp.test', '*.corp.test', true],
  ['https://api.corp.test', 'corp.test:443', true],
  ['https://api.corp.test:6443', 'corp.test:443', false],
  ['https://192.0.2.7', '192.0.2.0/24', true],
  ['https://192.0.2.7', '192.0.2.0/30,192.0.2.0/99', false],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', true],
  ['https://192.0.2.7', '2.7', false],
  ['https://[2001:db8::1]', '2001:db8::/32', true],
  ['https://[2001:db8::1]', '2001:DB8:0::1', true],
  ['https://[2001:db8::1]:6443', '[2001:db8::1]:443', false],
  ['https://localhost:6443', '', true],
  ['https://127.0.0.2', '', true],
  ['https://[::1]', '', true],
  ['https://api.corp.test.', ',,', false],
])('%s with NO_PROXY="%s": direct is %s', (server, NO_PROXY, direct) => {
  expect(chosen(server, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(direct ? undefined : PROXY);
});

test('each scheme has its variable, in upper case first', () => {
  expect(chosen('https://a.test', { HTTP_PROXY: PROXY, ALL_PROXY: PROXY })).toBeUndefined();
  expect(chosen('http://a.test', { http_proxy: 'proxy.test:3128' })).toBe(PROXY);
  expect(chosen('https://a.test', { HTTPS_PROXY: PROXY, https_proxy: 'other.test' })).toBe(PROXY);
});

test('proxy-url is used whatever the environment says', () => {
  expect(chosen('https://localhost', { NO_PROXY: '*' }, PROXY)).toBe(PROXY);
});

test('a bad proxy is refused without its password', () => {
  expect(() => chosen('https://a.test', {}, 'ftp://me:hunter2@proxy.test')).toThrow(
    /^proxy-url must be an http, https or socks5 URL$/,
  );
});
