import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debugPod } from '../../../src/sources/probe/pod.ts';
import { QUESTION, SETTINGS } from './samples.ts';

const argumentsFor = (paths) => {
  const hostPaths = paths.map((path) => ({ path, list: false, submounts: false }));
  return debugPod('node-1', { hostPaths, volumes: [], containers: [] }, SETTINGS).spec.containers[0].args;
};

test('has no more power than it needs, and mounts nothing that was asked about', () => {
  const { spec } = debugPod('node-1', QUESTION, SETTINGS);
  expect(spec).toMatchObject({ nodeName: 'node-1', automountServiceAccountToken: false, activeDeadlineSeconds: 60 });
  expect(Object.keys(spec).filter((key) => key.startsWith('host'))).toEqual([]);
  expect(spec.volumes.flatMap(({ hostPath }) => hostPath?.path ?? [])).toEqual(['/']);
  expect(spec.containers[0].volumeMounts[0]).toMatchObject({ mountPath: '/host', readOnly: true });
  expect(spec.containers[0].securityContext).toMatchObject({
    privileged: false,
    capabilities: { drop: ['ALL'], add: ['DAC_READ_SEARCH', 'SYS_CHROOT'] },
  });
});

test('its script holds nothing that Kubernetes would expand', () => {
  const [{ command }] = debugPod('node-1', QUESTION, SETTINGS).spec.containers;
  expect(command.join('\n')).not.toMatch(/\$\$|\$\(\w+\)/);
  const facts = new URL('../../../src/facts/node/', import.meta.url);
  for (const name of readdirSync(facts).filter((file) => file.endsWith('.sh'))) {
    expect(readFileSync(new URL(name, facts), 'utf8')).not.toMatch(/\$\$|\$\(\w+\)/);
  }
});

test('any path travels as plain data', () => {
  const name = fc.string({
    unit: fc.oneof(
      fc.constantFrom('$', '(', ')', "'", '%', ' ', '\n', '*'),
      fc.string({ unit: 'grapheme', maxLength: 1 }),
    ),
  });
  fc.assert(
    fc.property(name, (text) => {
      const [argument] = argumentsFor([`/${text}`]);
      expect(argument).toMatch(/^path h0 - - [\w./%-]+$/);
      expect(decodeURIComponent(argument.split(' ')[4])).toBe(`/${text}`);
    }),
    { seed: 4, numRuns: 200 },
  );
});

test('a path that no kernel would take is not sent', () => {
  expect(argumentsFor(['relative', '/a\0b', `/${'x'.repeat(200_000)}`, '/ok'])).toEqual(['path h3 - - /ok']);
});
