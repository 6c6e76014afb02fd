import { expect, test } from 'vitest';
import { findViolations } from '../../src/declared/validation/pod.ts';
import { parseVersion } from '../../src/shared/version.ts';
import { IMAGE_SUB_PATH, INVALID, specWith, VALID } from './validation-cases.ts';

const violations = (spec, version = '1.34') => findViolations(spec, parseVersion(version));

test.each(VALID)('%s is valid', (_, spec) => {
  expect(violations(spec)).toEqual([]);
});

test.each(INVALID)('fault %# is found once', (spec, field, words) => {
  const [violation, ...others] = violations(spec);
  expect(others).toEqual([]);
  expect(violation.field).toEqual(field.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step)));
  expect(`${violation.message}\n${violation.help}`).toContain(words);
  expect(violation.message).toMatch(/^[a-z"].*[^.]$/);
});

test('a violation names its container, volume and path', () => {
  const ephemeralContainers = [{ name: 'debug', volumeMounts: [{ name: 'data', mountPath: '/a', subPath: 'b' }] }];
  expect(violations(specWith({ ephemeralContainers }))).toEqual([
    {
      field: ['ephemeralContainers', 0, 'volumeMounts', 0, 'subPath'],
      container: 'debug',
      volume: 'data',
      mountPath: '/a',
      message: 'subPath of the mount at /a in container "debug" is not allowed in an ephemeral container',
      help: 'mount the whole volume',
    },
  ]);
});

test("a volume's fault is not repeated for its mounts", () => {
  const container = { volumeMounts: [{ name: 'A', mountPath: '/a' }] };
  expect(violations(specWith({ volumes: [{ name: 'A' }], container }))).toHaveLength(1);
});

test('an image volume takes a subPath from 1.33', () => {
  expect(['1.31', '1.32', '1.33'].map((version) => violations(IMAGE_SUB_PATH, version).length)).toEqual([1, 1, 0]);
});

test('a field that an old API server drops is not judged', () => {
  const spec = specWith({
    container: { volumeMounts: [{ name: 'data', mountPath: '/a', recursiveReadOnly: 'Enabled' }] },
  });
  expect(['1.30', '1.31'].map((version) => violations(spec, version).length)).toEqual([0, 1]);
});

test('a spec with no containers has no violations', () => {
  expect(violations({})).toEqual([]);
});
