import { EventEmitter, once } from 'node:events';

/**
 * How far a list of all namespaces has got. The API server gives it in the order of `NAMESPACE/NAME`, so a namespace
 * is complete once a later one has begun. A server that keeps another order completes none before the end.
 */
export class Front {
  readonly #moves = new EventEmitter().setMaxListeners(0);
  #namespace = '';
  #isOrdered = true;
  #hasEnded = false;

  reach(namespace: string): void {
    if (namespace === this.#namespace) return;
    this.#isOrdered &&= this.#namespace === '' || comesBefore(this.#namespace, namespace);
    this.#namespace = namespace;
    this.#moves.emit('move');
  }

  end(): void {
    this.#hasEnded = true;
    this.#moves.emit('move');
  }

  async passed(namespace: string): Promise<void> {
    while (!this.#hasPassed(namespace)) await once(this.#moves, 'move');
  }

  #hasPassed(namespace: string): boolean {
    return this.#hasEnded || (this.#isOrdered && comesBefore(namespace, this.#namespace));
  }
}

/** The slash counts: `team-a/` comes before `team/`. */
function comesBefore(one: string, other: string): boolean {
  return `${one}/` < `${other}/`;
}
