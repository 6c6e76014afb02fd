import { sep } from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { printable } from '../../shared/text.ts';
import { mentionsSecret } from '../../sources/files/read/secrets.ts';

/** A unified diff, for `patch -p0`. It has less context where more would show a Secret, and is undefined where none helps. */
export function renderDiff(file: string, before: string, after: string): string | undefined {
  const secret = secretLines(before);
  for (const context of [3, 2, 1, 0]) {
    const patch = structuredPatch(file, file, before, after, undefined, undefined, { context });
    const showsSecret = patch.hunks.some(({ oldStart, oldLines }) =>
      secret.slice(oldStart - 1, oldStart - 1 + oldLines).includes(true),
    );
    const name = printable(file.split(sep).join('/'));
    if (!showsSecret) return `--- ${name}\n+++ ${name}\n${formatPatch(patch, OMIT_HEADERS)}`;
  }
  return undefined;
}

/** For each line, whether its document, or its item of a List, holds a Secret. */
function secretLines(text: string): boolean[] {
  const parts = text.split(/(?<=\n)(?=---|- )/);
  return parts.flatMap((part) => {
    const isSecret = mentionsSecret(part);
    return part.split(/(?<=\n)/).map(() => isSecret);
  });
}
