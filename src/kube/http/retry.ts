import type { Reply } from './failures.ts';

const THROTTLED_RETRIES = 10;
const TRANSIENT_RETRIES = 3;
const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 10_000;
/** All the pauses of one request together. */
const PATIENCE = 30_000;
const TRANSIENT_CODES = [500, 502, 503, 504];

/** Decides, for one request, whether to try again and after how many milliseconds. */
export class Retries {
  readonly #repeatable: boolean;
  #throttled = 0;
  #transient = 0;
  #paused = 0;

  /** A request that is not `repeatable` is tried again only when the server has said that it did nothing. */
  constructor(repeatable: boolean) {
    this.#repeatable = repeatable;
  }

  get count(): number {
    return this.#throttled + this.#transient;
  }

  afterReply({ code, headers }: Reply): number | undefined {
    const asked = retryAfter(headers['retry-after']);
    if (code !== 429) return TRANSIENT_CODES.includes(code) ? this.afterFault(asked) : undefined;
    if (this.#throttled === THROTTLED_RETRIES) return undefined;
    const backOff = FIRST_PAUSE * 2 ** this.#throttled++;
    return this.#pause(asked ?? backOff);
  }

  afterFault(asked?: number): number | undefined {
    if (!this.#repeatable || this.#transient === TRANSIENT_RETRIES) return undefined;
    const backOff = FIRST_PAUSE * 2 ** this.#transient++;
    return this.#pause(asked ?? backOff);
  }

  #pause(wanted: number): number | undefined {
    const pause = Math.min(wanted, LONGEST_PAUSE);
    this.#paused += pause;
    // The jitter keeps requests that were turned away together from coming back together.
    return this.#paused > PATIENCE ? undefined : pause * (1 + Math.random() / 4);
  }
}

function retryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}
