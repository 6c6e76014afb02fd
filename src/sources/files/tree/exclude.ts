import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';

export interface Exclusion {
  readonly glob: string;
  /** The directory that it starts from. Without one, the current directory and the one that is being read. */
  readonly base?: string;
}

/** As in .gitignore, a glob with no slash inside it matches at any depth, and a directory takes all that it holds. */
export function exclusionTest(exclusions: readonly Exclusion[], input: string): (path: string) => boolean {
  const tests = exclusions.map(({ glob, base }) => {
    const trimmed = glob.replace(/(?<=.)\/+$/, '');
    const anchored = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    const matches = picomatch([trimmed, anchored, `${anchored}/**`], {
      dot: true,
      windows: process.platform === 'win32',
    });
    const starts = base === undefined ? ['.', input] : [base];
    return (path: string) =>
      starts.some((start) => matches(relative(start, path))) || (trimmed.startsWith('/') && matches(resolve(path)));
  });
  return (path) => tests.some((test) => test(path));
}
