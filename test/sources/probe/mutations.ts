import fc from 'fast-check';

const PIECES = [
  '',
  ' ',
  '\t',
  '\n',
  '\0',
  '%',
  '%0',
  '%zz',
  '-',
  ' - ',
  '/',
  '//deleted',
  '\\',
  '\\040',
  '"',
  '-1',
  '1e99',
  'NaN',
  '__proto__',
  'left',
  'found',
  'failed',
];
const piece = fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 4 }), fc.nat(9).map(String));

/** The text with a few stretches replaced. */
export function mutatedText(text: string) {
  const edit = fc.record({ at: fc.nat(text.length), length: fc.nat(12), piece });
  return fc
    .array(edit, { minLength: 1, maxLength: 6 })
    .map((edits) =>
      edits.reduce((out, { at, length, piece }) => out.slice(0, at) + piece + out.slice(at + length), text),
    );
}

/** The rows with a few fields replaced, by junk or by another row's, or cut off. */
export function mutatedRows(rows: string[][]) {
  const value = fc.oneof(piece, fc.constantFrom(...rows.flat()), fc.constant(undefined));
  const edit = fc.record({ row: fc.nat(rows.length - 1), field: fc.nat(6), value });
  return fc.array(edit, { minLength: 1, maxLength: 8 }).map((edits) => {
    const out = structuredClone(rows);
    for (const { row, field, value } of edits) {
      if (value === undefined) out[row].splice(field);
      else out[row].splice(field, 1, value);
    }
    return out;
  });
}
