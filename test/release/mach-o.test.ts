import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { signatureFault } from '../../scripts/release/mach-o.ts';

const PAGE = 4096;
const CODE_LENGTH = PAGE + 100;
const DIRECTORY = CODE_LENGTH + 20;
const HASHES = DIRECTORY + 44;

/** A page and a bit of code, then a signature with one code directory. */
function signedFile() {
  const file = Buffer.alloc(HASHES + 2 * 32);
  const put = (endian, offset, words) => words.forEach((word, i) => file[`writeUInt32${endian}`](word, offset + i * 4));
  put('LE', 0, [0xfeedfacf, 0, 0, 0, 2]);
  put('LE', 32, [0x19, 8, 0x1d, 16, CODE_LENGTH, file.length - CODE_LENGTH]);
  put('BE', CODE_LENGTH, [0xfade0cc0, 0, 1, 0, DIRECTORY - CODE_LENGTH]);
  put('BE', DIRECTORY, [0xfade0c02, 0, 0, 0, HASHES - DIRECTORY, 0, 0, 2, CODE_LENGTH, 0x2002000c]);
  const pages = [file.subarray(0, PAGE), file.subarray(PAGE, CODE_LENGTH)];
  Buffer.concat(pages.map((page) => createHash('sha256').update(page).digest())).copy(file, HASHES);
  return file;
}

test('accepts a signature that matches every page', () => {
  expect(signatureFault(signedFile())).toBeUndefined();
});

test.each([
  ['page 1 differs from its signature', (file) => file.fill(1, CODE_LENGTH - 1, CODE_LENGTH)],
  ['it has no signature', (file) => file.fill(1, 16, 17)],
  ['its signature is not at its end', (file) => Buffer.concat([file, Buffer.from('more')])],
  ['its signature does not cover all of it', (file) => file.fill(1, DIRECTORY + 31, DIRECTORY + 32)],
  ['its signature has no SHA-256 code directory', (file) => file.fill(1, DIRECTORY + 37, DIRECTORY + 38)],
  ['it is cut short', (file) => file.subarray(0, 34)],
  ['it is not a 64-bit Mach-O file', () => Buffer.from('#!/bin/sh')],
])('finds that %s', (fault, spoil) => {
  expect(signatureFault(spoil(signedFile()))).toBe(fault);
});
