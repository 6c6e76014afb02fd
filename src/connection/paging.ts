import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../shared/errors.ts';
import { isApiError } from './client.ts';
import { isObject, parseObject, type JsonObject } from './json.ts';

export interface PageSource {
  readonly path: string;
  download(token: string | undefined): Promise<Buffer>;
  parse(page: Buffer): JsonObject;
}

interface Item {
  readonly metadata?: { readonly namespace?: string; readonly name?: string };
}

const MOST_RESTARTS = 3;
/** Room for a list's own metadata, with the longest of tokens. */
const HEAD_SIZE = 4096;

/** Hands over every item of a list once, a page at a time, while the next page downloads. */
export async function readPages<T>(source: PageSource, onPage: (items: T[]) => void): Promise<void> {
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
    const head = parseHead(page);
    const whole = head ? undefined : source.parse(page);
    next = prefetch(continueToken(head ?? whole));
    // Lets the request leave before parsing takes the thread.
    if (next) await nextTurn();
    const { items } = whole ?? source.parse(page);
    onPage(place.advance(Array.isArray(items) ? (items as Item[]) : []) as T[]);
  }
}

/** The list without its items, where its metadata comes before them, as it does for built-in kinds. */
function parseHead(page: Buffer): JsonObject | undefined {
  const itemsAt = page.subarray(0, HEAD_SIZE).indexOf(',"items":');
  const head = itemsAt < 0 ? undefined : parseObject(`${page.toString('utf8', 0, itemsAt)}}`);
  return head?.metadata ? head : undefined;
}

function continueToken(list: JsonObject | undefined): string | undefined {
  const token = isObject(list?.metadata) ? list.metadata.continue : undefined;
  return typeof token === 'string' ? token : undefined;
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

function keyOf({ metadata }: Item): string {
  return `${metadata?.namespace ?? ''}/${metadata?.name ?? ''}`;
}
