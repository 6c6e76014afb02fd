import { expect, test } from 'vitest';
import { printable } from '../../../src/shared/text.ts';

test("exactly Unicode's controls, separators and direction marks are spelled out", () => {
  const characters = Array.from({ length: 0x20000 }, (_, code) => String.fromCodePoint(code));
  const unprintable = characters.filter((character) => /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u.test(character));
  expect(characters.filter((character) => printable(character) !== character)).toEqual(unprintable);
});
