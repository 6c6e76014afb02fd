import { expect, test } from 'vitest';
import { parseDuration } from '../../src/shared/duration.ts';

test.each([
  ['0', 0],
  ['0s', 0],
  ['45', 45_000],
  ['1.5', 1500],
  ['250ms', 250],
  ['1h2m3.5s', 3_723_500],
  ['.5m', 30_000],
  ['1ns', 1],
  ['9999h', 2 ** 31 - 1],
  ...['', 's', '-1s', '1d', '1m30', '1 s', 'soon', '1e3'].map((text) => [text, undefined]),
])('"%s" is %s ms', (text, expected) => {
  expect(parseDuration(text)).toBe(expected);
});
