/** A failure that the user can mend. Its message is printed alone, and the exit code is 2. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
