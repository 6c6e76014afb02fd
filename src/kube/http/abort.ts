import { setMaxListeners } from 'node:events';

/** Settles as `work` does, or fails as soon as the signal fires. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** A signal of its own that also fires when any of its parents does, until it is released. */
export class Scope extends AbortController {
  readonly #parents: readonly AbortSignal[];
  readonly #follow = (): void => {
    const fired = this.#parents.find(({ aborted }) => aborted);
    if (fired) this.abort(fired.reason);
  };

  // AbortSignal.any holds its parents weakly, and Node 20 may collect a timeout before it fires.
  constructor(...parents: (AbortSignal | undefined)[]) {
    super();
    this.#parents = parents.filter((parent) => parent !== undefined);
    for (const parent of this.#parents) {
      // Thousands of requests may share one signal.
      setMaxListeners(0, parent);
      parent.addEventListener('abort', this.#follow);
    }
    this.#follow();
  }

  release(): void {
    for (const parent of this.#parents) parent.removeEventListener('abort', this.#follow);
  }
}
