/** A key, an index, or the first list item that has these values. */
export type FieldStep = string | number | Readonly<Record<string, string>>;

/** The way to a field, such as `['containers', { name: 'app' }, 'volumeMounts', { mountPath: '/data' }]`. */
export type FieldPath = readonly FieldStep[];

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}
