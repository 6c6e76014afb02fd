import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { beforeAll, expect, test } from 'vitest';
import wrapAnsi from 'wrap-ansi';
import { bundle } from '../../scripts/bundle/bundle.ts';
import { inScratchFolder } from '../../scripts/tools/files.ts';
import { output } from '../../scripts/tools/process.ts';

let built;
beforeAll(async () => {
  built = await bundle('test/release/measure-text.ts');
});

test('the text libraries give the same answers in the bundle, where they load lazily', async () => {
  const texts = [
    '',
    'plain text',
    'two\nlines',
    '┌─…·┐',
    'a\tb',
    '\u001b[31mred\u001b[0m',
    'cafe\u0301s',
    '日本語の道',
    '👩‍👩‍👧 ok',
  ];
  const printed = await inScratchFolder(async (folder) => {
    await writeFile(join(folder, 'bundle.cjs'), built.code);
    return output(process.execPath, [join(folder, 'bundle.cjs'), ...texts]);
  });
  expect(JSON.parse(printed)).toEqual(texts.map((text) => [stringWidth(text), wrapAnsi(text, 4, { hard: true })]));
});

test('the notices hold the licence of each bundled package, direct or not, and of no other', () => {
  const names = [...built.notices.matchAll(/^=+\n(\S+) \d/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(['string-width', 'wrap-ansi', 'ansi-regex']));
  expect(names).not.toContain('yargs');
  expect(built.notices).toContain('Permission is hereby granted');
});
