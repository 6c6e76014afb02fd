import type { Verb } from '../../linux/observation.ts';

/** Something that the debug pod or exec finds out at a path: one shell function, and one parser. */
export interface NodeFact<T> extends Verb {
  /** Undefined where the function could not tell. */
  parse(lines: readonly string[]): T | undefined;
}
