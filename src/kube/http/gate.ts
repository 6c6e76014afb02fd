interface Waiter {
  readonly admit: () => void;
  readonly refuse: (reason: unknown) => void;
}

/** Lets a fixed number of tasks run at once, and the others in the order that they came. */
export class Gate {
  #free: number;
  readonly #waiting = new Set<Waiter>();

  constructor(width: number) {
    this.#free = width;
  }

  async run<T>(task: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#turn(signal);
    try {
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next) next.admit();
      else this.#free++;
    }
  }

  refuseWaiting(reason: unknown): void {
    for (const waiter of this.#waiting) waiter.refuse(reason);
  }

  #turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const waiter: Waiter = {
        admit: () => this.#waiting.delete(waiter) && resolve(),
        refuse: (reason) => this.#waiting.delete(waiter) && reject(reason),
      };
      this.#waiting.add(waiter);
      signal.addEventListener('abort', () => waiter.refuse(signal.reason), { once: true });
    });
  }
}
