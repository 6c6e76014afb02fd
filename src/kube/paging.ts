import { setImmediate as nextTurn } from 'node:timers/promises';
import { unique } from '../shared/collections.ts';
import { UserError } from '../shared/errors.ts';
import { isApiError } from './client.ts';
import type { JsonObject } from '../shared/json.ts';
import { openPage } from './page.ts';

export interface PageSource {
  readonly path: string;
  readonly withoutManagedFields?: boolean;
  readonly turnOf?: (namespace: string) => Promise<unknown>;
  readonly download: (token: string | undefined) => Promise<Buffer>;
  readonly parse: (text: string) => JsonObject;
}

interface Item {
  readonly metadata?: { readonly namespace?: string; readonly name?: string };
}

const MOST_RESTARTS = 3;
/** Far above the size up to which buffers share their memory. */
const LARGE_PAGE = 512 * 1024;

/** Hands over every item of a list once, in order, while the next page downloads. */
export async function readPages<T>(source: PageSource, onItems: (items: T[]) => void): Promise<void> {
  const place = new Place();
  let restarts = 0;
  let token: string | undefined;
  let next: Promise<Buffer> | undefined = source.download(undefined);

  const prefetch = (nextToken: string | undefined): Promise<Buffer> | undefined => {
    if (!nextToken) return undefined;
    if (nextToken === token) throw new UserError(`the server sends the same page of ${source.path} again and again`);
    token = nextToken;
    const download = source.download(token);
    // Its failure is met when its turn comes, if it does.
    download.catch(() => {});
    return download;
  };

  while (next) {
    let page: Buffer;
    try {
      page = await next;
    } catch (error) {
      if (!token || !isApiError(error, 410)) throw error;
      const offered = error.status.metadata?.continue;
      token = offered && offered !== token ? offered : undefined;
      if (++restarts > MOST_RESTARTS || (!token && !place.rewind())) {
        throw new UserError(`the list of ${source.path} expired before it was read to its end; try again`);
      }
      next = source.download(token);
      continue;
    }
    const { continueToken, batches } = openPage(page, source.parse, source.withoutManagedFields);
    // A list that waits for its turn has time, and would only hold a second page.
    next = source.turnOf ? undefined : prefetch(continueToken);
    // Lets the request leave before parsing takes the thread.
    if (next) await nextTurn();
    for (const batch of batches) {
      const items = place.advance(batch as Item[]);
      if (source.turnOf) await Promise.all(namespacesOf(items).map(source.turnOf));
      onItems(items as T[]);
    }
    release(page);
    next ??= prefetch(continueToken);
  }
}

/** A large page has grown old by now, and would wait for a full collection. A message that nobody gets is freed at once. */
function release({ buffer, length }: Buffer): void {
  if (length <= LARGE_PAGE || !(buffer instanceof ArrayBuffer)) return;
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(undefined, [buffer]);
  port2.close();
}

/** How far a list has been read. Items come in the order of their storage keys, so the last key is enough. */
class Place {
  #last = '';
  #ordered = true;
  #rewound = false;

  /** Those of the items that are new. */
  advance(items: Item[]): Item[] {
    const fresh = this.#rewound ? items.filter((item) => keyOf(item) > this.#last) : items;
    for (const item of fresh) {
      const key = keyOf(item);
      this.#ordered &&= key > this.#last;
      this.#last = key;
    }
    return fresh;
  }

  /** Prepares for the list to start over. False if the server keeps another order, so that the place is lost. */
  rewind(): boolean {
    this.#rewound = true;
    return this.#ordered;
  }
}

function namespacesOf(items: readonly Item[]): string[] {
  return unique(items.map(({ metadata }) => metadata?.namespace ?? ''));
}

function keyOf({ metadata }: Item): string {
  return `${metadata?.namespace ?? ''}/${metadata?.name ?? ''}`;
}
