import { expect, it } from 'vitest';
import { readFileSync } from 'node:fs';
import { RULES } from '../../src/rules/all.ts';

it.each(RULES.map(({ id }) => id))('%s has a test file that expects a finding of it', (id) => {
  const source = readFileSync(new URL(`${id}.test.ts`, import.meta.url), 'utf8');
  // As `RULE SEVERITY PATH`, or as a field of the finding.
  expect(source).toMatch(new RegExp(`${id} (error|warning|info|\\$\\{severity)|rule(:| ===) '${id}'`));
});
