import { createReadStream, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf } from '../../../shared/errors.ts';
import { MAX_FILE_BYTES, MIB } from './limits.ts';
import type { Refusal } from './manifest.ts';

export interface InputOptions {
  readonly recursive: boolean;
  readonly stdin: AsyncIterable<Uint8Array>;
}

export interface InputFile {
  readonly file: string;
  readonly bytes: Buffer;
  /** Met in a directory, and not asked for by name. */
  readonly discovered: boolean;
}

export const STDIN_NAME = '<stdin>';
const EXTENSIONS = ['.yaml', '.yml', '.json'];
const TOO_LARGE = `the file is larger than ${MAX_FILE_BYTES / MIB} MiB`;

/** The files that the arguments of `-f` stand for, in order, each once. */
export async function* readInputs(
  inputs: readonly string[],
  options: InputOptions,
): AsyncGenerator<InputFile | Refusal> {
  const seen = new Set<string>();
  const isNew = (identity: string): boolean => seen.size < seen.add(identity).size;
  /** Files and directories that count as input, also where they were read before. */
  let met = 0;

  async function* visit(path: string, discovered: boolean): AsyncGenerator<InputFile | Refusal> {
    const wanted = !discovered || EXTENSIONS.includes(extname(path));
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) {
        if (discovered && !options.recursive) return;
        if (!isNew(identityOf(path))) met++;
        else for (const name of readdirSync(path).sort()) yield* visit(join(path, name), true);
      } else if (stats.isFile() ? wanted : !discovered) {
        met++;
        if (stats.size > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
        if (!isNew(identityOf(path))) return;
        yield {
          file: path,
          bytes: stats.isFile() ? readFileSync(path) : await collect(createReadStream(path)),
          discovered,
        };
      }
    } catch (error) {
      // A broken link that is named like no manifest is nothing that was asked for.
      if (!wanted && /^(?:ENOENT|ELOOP)/.test(messageOf(error))) return;
      met++;
      yield { file: path, message: describe(error) };
    }
  }

  for (const input of inputs) {
    if (input === '-') {
      if (!isNew(input)) continue;
      yield await collect(options.stdin).then(
        (bytes) => ({ file: STDIN_NAME, bytes, discovered: false }),
        (error: unknown) => ({ file: STDIN_NAME, message: describe(error) }),
      );
    } else if (/^https?:\/\//i.test(input)) {
      // Credentials and tokens travel in these parts of a URL.
      const file = input.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
      yield { file, message: 'a URL is not fetched; download it, or pipe it to `-f -`' };
    } else {
      const before = met;
      yield* visit(input, false);
      if (met === before) yield { file: input, message: emptyDirectory(options) };
    }
  }
}

function emptyDirectory({ recursive }: InputOptions): string {
  return `the directory holds no .yaml, .yml or .json file${recursive ? '' : '; -R reads its subdirectories too'}`;
}

async function collect(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function describe(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}

/** A file that is open but deleted, as a here-document behind /dev/stdin is, has no real path. */
function identityOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
