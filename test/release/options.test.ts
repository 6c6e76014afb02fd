import { expect, test } from 'vitest';
import { parseReleaseOptions } from '../../scripts/release/options.ts';
import { targetName } from '../../scripts/release/targets.ts';

test('builds every target from the official Node, with no address, by default', () => {
  const { targets, offline, baseUrl } = parseReleaseOptions([], {});
  expect(targets.map(targetName)).toEqual([
    'linux-amd64',
    'linux-arm64',
    'darwin-amd64',
    'darwin-arm64',
    'windows-amd64',
  ]);
  expect({ offline, baseUrl }).toEqual({ offline: false, baseUrl: undefined });
});

test('builds a target that is named twice once', () => {
  const { targets } = parseReleaseOptions(['linux-arm64', '--offline', 'linux-arm64'], {});
  expect(targets.map(targetName)).toEqual(['linux-arm64']);
});

test('takes the address from the flag, else the environment', () => {
  const env = { MOUNTS_RELEASE_URL: 'https://example.com/env' };
  expect(parseReleaseOptions([], env).baseUrl).toBe('https://example.com/env');
  expect(parseReleaseOptions(['--base-url=https://example.com/flag'], env).baseUrl).toBe('https://example.com/flag');
});

test.each([
  ['linux-x64', /unknown target "linux-x64"; there are linux-amd64/],
  ['--ofline', /--ofline/],
  ['--base-url=example.com', /not the http or https URL/],
  ['--base-url=https://example.com/?a=b', /not the http or https URL/],
])('refuses %s', (arg, message) => {
  expect(() => parseReleaseOptions([arg], {})).toThrow(message);
});
