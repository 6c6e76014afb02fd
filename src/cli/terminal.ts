import { DEFAULT_WIDTH, paragraph } from '../report/render/text.ts';
import type { Status } from '../shared/status.ts';
import { printable } from '../shared/text.ts';

export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** The process's surroundings, which tests replace. */
export interface Io {
  readonly stdin: AsyncIterable<Uint8Array>;
  readonly stdout: Output;
  readonly stderr: Output;
  /** In place of stderr, where that falls silent once a signal has come. */
  readonly notices?: Output;
  readonly env: NodeJS.ProcessEnv;
}

const NARROWEST = 60;
const CLEAR_LINE = '\r\u001b[K';
/** Work that ends sooner shows no progress. */
export const QUIET_MS = 300;

export function widthOf({ isTTY, columns }: Output): number {
  return isTTY && columns ? Math.max(columns, NARROWEST) : DEFAULT_WIDTH;
}

export function takesColour({ isTTY }: Output, env: NodeJS.ProcessEnv): boolean {
  return isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export class StatusLine implements Status {
  readonly #output: Output;
  readonly #notices: Output;
  readonly #animated: boolean;
  #text = '';
  #shown = false;
  #quiet: NodeJS.Timeout | undefined;

  constructor({ stderr, notices = stderr, env }: Io) {
    this.#notices = notices;
    this.#output = stderr;
    this.#animated = stderr.isTTY === true && env.TERM !== 'dumb';
    this.#quiet = setTimeout(() => {
      this.#quiet = undefined;
      this.progress(this.#text);
    }, QUIET_MS).unref();
  }

  notice(text: string): void {
    this.progress('');
    // A log or a pipe gets one line for each message.
    this.#notices.write(`${this.#output.isTTY ? paragraph('', text, widthOf(this.#output), 0) : printable(text)}\n`);
  }

  /** The empty text clears the line. */
  progress(text: string): void {
    this.#text = text;
    if (!this.#animated || this.#quiet || (text === '' && !this.#shown)) return;
    this.#output.write(CLEAR_LINE + printable(text).slice(0, (this.#output.columns || DEFAULT_WIDTH) - 1));
    this.#shown = text !== '';
  }
}
