/** A key, an index, or the first list item that has these values. */
export type FieldStep = string | number | Readonly<Record<string, string>>;

/** The way to a field, such as `['containers', { name: 'app' }, 'volumeMounts', { mountPath: '/data' }]`. */
export type FieldPath = readonly FieldStep[];

/** As a first step, it starts a path at the whole object and not at its pod spec. */
export const FROM_OBJECT: FieldStep = {};

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** Set where `file` is what the text was rendered from: `line` then counts in the rendered object, and this in the whole output. */
  readonly outputLine?: number;
}

/** A known field that is misspelt or out of place. */
export interface Slip {
  /** From the root of the object. */
  readonly path: readonly (string | number)[];
  readonly name: string;
  readonly advice: string;
}

/** Which object of a file is meant: its document, and its index in each List on the way. Editing does not move it. */
export interface Address {
  readonly document: number;
  readonly items: readonly number[];
}
