/** Work that must be done on every way out of the program: a return, an error, a signal or a closed pipe. */
export class Cleanup {
  readonly #tasks = new Set<() => Promise<void>>();

  /** Returns a function that runs the task now. Either way it runs once. */
  add(task: () => Promise<void>): () => Promise<void> {
    let running: Promise<void> | undefined;
    const once = (): Promise<void> => (running ??= task().finally(() => this.#tasks.delete(once)));
    this.#tasks.add(once);
    return once;
  }

  async run(): Promise<void> {
    while (this.#tasks.size > 0) await Promise.allSettled([...this.#tasks].map((task) => task()));
  }
}
