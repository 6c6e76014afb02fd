import { getSystemErrorMap } from 'node:util';

/** A failure that the user can mend. Its message is printed alone, and the exit code is 2. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** "no such file or directory", without Node's code and path. */
export function describeSystemError(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}
