/** What the tests of the current file have given to the engine, and the rules that it has reported to them. */
export const fixtures: { objects: any[]; recording: object }[] = [];
export const fired = new Set<string>();
