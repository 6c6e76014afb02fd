import { constants } from 'node:os';
import { EXIT } from './cli/exit-codes.ts';
import { main, reportFailure } from './cli/main.ts';
import type { Io } from './cli/terminal.ts';
import { Cleanup } from './shared/cleanup.ts';
import { UserError } from './shared/errors.ts';

/** How long a server may take to delete the debug pods once we have been told to stop. */
const LONGEST_CLEANUP_MS = 9000;

/** Runs the command line of this process, with its streams and signals, and exits. */
export function runProcess(): void {
  // Node's streams read the stack of every error, and the first reading indexes all the lines of the program.
  if (!process.env.KUBECTL_MOUNTS_DEBUG) Error.stackTraceLimit = 0;
  const cleanup = new Cleanup();
  let leaving = false;

  /** On the way out, a report or an error would only be about the interruption. */
  function untilLeaving(stream: NodeJS.WriteStream): Io['stdout'] {
    return { isTTY: stream.isTTY, columns: stream.columns, write: (text) => leaving || stream.write(text) };
  }

  const io: Io = {
    // Opening stdin takes time, and most runs never read it.
    stdin: { [Symbol.asyncIterator]: () => process.stdin[Symbol.asyncIterator]() },
    stdout: untilLeaving(process.stdout),
    stderr: untilLeaving(process.stderr),
    // A debug pod that could not be deleted must still be named.
    notices: process.stderr,
    env: process.env,
  };

  function leave(code: number): void {
    if (leaving) return;
    leaving = true;
    if (process.stderr.isTTY) process.stderr.write('\r\u001b[K');
    const exit = (): never => process.exit(code);
    setTimeout(exit, LONGEST_CLEANUP_MS);
    void cleanup.run().then(exit);
  }

  function crash(error: unknown): void {
    reportFailure(error, io);
    leave(EXIT.couldNotRun);
  }

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
    process.on(signal, () => leave(128 + (constants.signals[signal] ?? 0)));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE' || error.code === 'EIO') leave(128 + (constants.signals.SIGPIPE ?? 13));
      else crash(new UserError(`the output could not be written: ${error.message}`));
    });
  }
  process.on('uncaughtException', crash);

  void main(process.argv.slice(2), io, cleanup).then((code) => {
    process.exitCode = code;
    // Taking the heap apart would cost a tenth of a short run.
    process.stdout.write('', () => process.stderr.write('', () => setImmediate(() => leaving || process.exit(code))));
  });
}
