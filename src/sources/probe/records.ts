/** The rows that a probe answers with, by their first field, and by their first two. */
export class Records {
  readonly #byKind = new Map<string, string[][]>();
  readonly #byKey = new Map<string, string[][]>();

  constructor(rows: Iterable<readonly string[]>) {
    for (const [kind = '', ...fields] of rows) {
      append(this.#byKind, kind, fields);
      append(this.#byKey, `${kind} ${fields[0]}`, fields.slice(1));
    }
  }

  /** The fields after those that were given, for each row in order. */
  all(kind: string, key?: string): readonly (readonly string[])[] {
    return (key === undefined ? this.#byKind.get(kind) : this.#byKey.get(`${kind} ${key}`)) ?? [];
  }

  first(kind: string, key?: string): readonly string[] | undefined {
    return this.all(kind, key)[0];
  }

  /** For rows that hold one line of a file each. */
  lines(kind: string, key?: string): string[] {
    return this.all(kind, key).map(([line = '']) => line);
  }
}

function append(map: Map<string, string[][]>, key: string, row: string[]): void {
  const rows = map.get(key);
  if (rows) rows.push(row);
  else map.set(key, [row]);
}
