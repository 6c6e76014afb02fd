import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { RULES } from '../../src/rules/all.ts';

// support/setup.ts fails each of these files unless its rule fires in it.
it('has one test file for each rule', () => {
  const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' });
  const tested = files.filter((file) => /\/.*\.test\.ts$/.test(file)).map((file) => basename(file, '.test.ts'));
  expect(tested.sort()).toEqual(RULES.map(({ id }) => id).sort());
});
