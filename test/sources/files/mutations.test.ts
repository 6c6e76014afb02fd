import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { cli, explainManifests } from '../../support/cli.ts';
import { parseReport } from '../../support/report.ts';

const TEXT = readFileSync(join(import.meta.dirname, 'fixtures/everything.yaml'), 'utf8');
const JSON_TEXT = JSON.stringify(load(TEXT));
const RUNS = { seed: 20, numRuns: 60 };
const COMMANDS = [
  ['explain'],
  ['explain', '-o', 'json', '--path', '/data/a'],
  ['audit', '--kube-version', '1.7'],
  ['audit', '-o', 'sarif'],
  ['fix', 'sts/planned'],
];

async function expectNoCrash(stdin, command) {
  const result = await cli([...command, '-f', '-'], { stdin, env: { KUBECTL_MOUNTS_DEBUG: '1' } });
  expect(result.stderr).not.toContain('a bug in');
  if (result.code === 2) expect(result.stderr).toMatch(/^error: /m);
  else if (command.includes('json'))
    for (const { location } of parseReport(result).findings) expect(location.line).toBeGreaterThan(0);
}

/** Every entry and item, as its holder and its key. */
function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** Most edits keep a value's type, or the file would be refused before any rule saw it. */
const ODD_VALUES = {
  string: [
    '',
    '/',
    '..',
    'a/../..',
    '$(',
    '$(A)',
    'C:\\',
    '__proto__',
    'constructor',
    '(*[',
    '\n\u001b',
    'Pod',
    'db',
    'data',
  ],
  number: [0, -1, 511, 2 ** 31 - 1],
  boolean: [true, false],
  list: [[], [null]],
  object: [{}],
};
const EDITS = {
  remove: (holder, key) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  empty: (holder, key) => (holder[key] = null),
  repeat: (holder, key) => Array.isArray(holder) && holder.push(holder[key]),
  retype: (holder, key, pick) => (holder[key] = [1, 'a', [1], { a: 1 }, true][pick % 5]),
  replace(holder, key, pick) {
    const values = ODD_VALUES[Array.isArray(holder[key]) ? 'list' : typeof holder[key]];
    holder[key] = structuredClone(values[pick % values.length]);
  },
};

test('the unchanged sample is read whole, and reaches many rules', async () => {
  const { summary, findings } = await explainManifests(TEXT);
  expect(summary.pods).toBe(4);
  expect(new Set(findings.map(({ rule }) => rule)).size).toBeGreaterThan(8);
});

test('no change to its values crashes the program', async () => {
  const choice = fc.noBias(fc.nat());
  const edit = fc.tuple(
    fc.constantFrom('remove', 'remove', 'replace', 'replace', 'replace', ...Object.keys(EDITS)),
    choice,
    choice,
  );
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 1, maxLength: 8 }),
    fc.constantFrom(...COMMANDS),
    (edits, command) => {
      const list = JSON.parse(JSON_TEXT);
      const places = placesIn(list.items);
      for (const [name, place, pick] of edits) {
        const [holder, key] = places[place % places.length];
        if (holder[key] !== undefined) EDITS[name](holder, key, pick);
      }
      return expectNoCrash(JSON.stringify(list), command);
    },
  );
  await fc.assert(property, { ...RUNS, endOnFailure: true });
});

test('no change to its text crashes the program', async () => {
  const marks = fc.constantFrom(
    '',
    '',
    ' ',
    '\n',
    '\t',
    '- ',
    ': ',
    '#',
    '"',
    '{',
    ']',
    '*spec',
    '&a ',
    '<<: ',
    '\n---\n',
    '!',
    '|',
  );
  const splice = fc.tuple(fc.noBias(fc.nat(TEXT.length)), fc.nat(12), marks);
  const property = fc.asyncProperty(
    fc.array(splice, { minLength: 1, maxLength: 2 }),
    fc.constantFrom(...COMMANDS),
    (splices, command) =>
      expectNoCrash(
        splices.reduce((text, [at, length, mark]) => text.slice(0, at) + mark + text.slice(at + length), TEXT),
        command,
      ),
  );
  await fc.assert(property, { ...RUNS, endOnFailure: true });
});
