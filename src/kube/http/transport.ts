import timers from 'node:timers/promises';
import pLimit from 'p-limit';
import { UserError } from '../../shared/errors.ts';
import { abortable, Scope } from './abort.ts';
import type { Route } from './dialer.ts';
import { isApiError } from '../client.ts';
import type { Credentials } from '../auth/credentials.ts';
import { NetworkError, refusal, withStatus } from './failures.ts';
import { Retries } from './retry.ts';
import type { Call, Wire } from './wire.ts';

/** Without HTTP/2, each needs a connection of its own, and so a handshake. */
const PARALLEL_READS = 32;

/** Carries a request to its end: credentials, its turn, and retries. */
export class Transport {
  readonly #wire: Wire;
  readonly #credentials: Credentials;
  readonly #inTurn = pLimit(PARALLEL_READS);
  readonly #closed = new AbortController();
  #answers = 0;
  /** The last failure that showed the server to be down. */
  #outage: Error | undefined;

  constructor(wire: Wire, credentials: Credentials) {
    this.#wire = wire;
    this.#credentials = credentials;
  }

  get route(): Route {
    return this.#wire.route;
  }

  get requestCount(): number {
    return this.#wire.requestCount;
  }

  /** Fires with `signal`, or when the transport is closed. */
  scope(signal: AbortSignal | undefined): Scope {
    return new Scope(this.#closed.signal, signal);
  }

  /** Only plain reads wait for a turn: a debug pod is made, followed and deleted however many are waiting. */
  async send<T>(call: Call<T>, signal: AbortSignal | undefined): Promise<T> {
    const scope = this.scope(signal);
    try {
      if (call.method !== 'GET' || call.streamed) return await this.#persist(call, scope.signal);
      const earlierOutage = this.#outage;
      const read = this.#inTurn(() => this.#read(call, scope.signal, earlierOutage));
      return await abortable(read, scope.signal);
    } finally {
      scope.release();
    }
  }

  close(): void {
    this.#closed.abort(new UserError('the connection to the cluster was closed'));
    this.#credentials.close();
    // A process that ends right now is spared taking the connections apart.
    setTimeout(() => this.#wire.close());
  }

  async #read<T>(call: Call<T>, signal: AbortSignal, earlierOutage: Error | undefined): Promise<T> {
    if (this.#outage !== earlierOutage) throw this.#outage;
    const answersBefore = this.#answers;
    try {
      return await this.#persist(call, signal);
    } catch (error) {
      // The server has served nobody meanwhile. Those in the queue would each wait as long to learn the same.
      const serverIsDown = error instanceof NetworkError || isApiError(error, 429);
      if (serverIsDown && this.#answers === answersBefore) this.#outage = error;
      throw error;
    }
  }

  async #persist<T>(call: Call<T>, signal: AbortSignal): Promise<T> {
    const retries = new Retries(call.method !== 'POST' && !call.upgrade);
    let renewed = false;
    for (;;) {
      signal.throwIfAborted();
      const credential = await abortable(this.#credentials.current(), signal);
      const outcome = await this.#wire.send(call, credential, signal).catch((error: unknown) => {
        const pause = error instanceof NetworkError && error.transient ? retries.afterFault() : undefined;
        if (pause === undefined) throw error;
        return { pause };
      });
      if ('pause' in outcome) {
        await sleep(outcome.pause, signal);
        continue;
      }

      const code = 'refused' in outcome ? outcome.refused.code : 200;
      if (code !== 401) this.#credentials.markAccepted(credential);
      if (code !== 429) this.#answers++;
      if ('value' in outcome) return outcome.value;

      const error = refusal(outcome.refused, call.path, this.route);
      if (code === 401 && !isApiError(error) && !renewed && this.#credentials.renew(credential)) {
        renewed = true;
        continue;
      }
      const pause = retries.afterReply(outcome.refused);
      if (pause === undefined) throw withStatus(error, code, retries.count);
      await sleep(pause, signal);
    }
  }
}

/** Ends early when the signal fires, which the next attempt then reports. */
function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return timers.setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
