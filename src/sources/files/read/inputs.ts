import { createReadStream, readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { describeSystemError } from '../../../shared/errors.ts';
import { exclusionTest, type Exclusion } from '../tree/exclude.ts';
import { KUSTOMIZATION_NAMES } from '../tree/kustomization.ts';
import { MAX_FILE_BYTES, MIB } from './limits.ts';
import type { Refusal } from './manifest.ts';

export interface InputOptions {
  readonly recursive: boolean;
  readonly stdin: AsyncIterable<Uint8Array>;
  readonly exclude?: readonly Exclusion[];
}

export interface InputFile {
  readonly file: string;
  /** `found` in a directory, `named`, or a program's output that is `piped` or `built` by kustomize. */
  readonly how: 'found' | 'named' | 'piped' | 'built';
  read(): Promise<Buffer>;
}

export const STDIN_NAME = '<stdin>';
const EXTENSIONS = ['.yaml', '.yml', '.json'];
const TOO_LARGE = `the file is larger than ${MAX_FILE_BYTES / MIB} MiB`;
/** In a chart, these hold templates and further charts. */
const CHART_FOLDERS = ['templates', 'charts'];

/** What the arguments of `-f` stand for. */
export class Inputs {
  /** In order, each once. */
  readonly files: (InputFile | Refusal)[] = [];
  readonly charts: string[] = [];
  readonly kustomizations: string[] = [];
  excluded = 0;
  readonly #options: InputOptions;
  readonly #seen = new Set<string>();
  /** Files and directories that count as input, also where they were met before. */
  #met = 0;

  constructor(inputs: readonly string[], options: InputOptions) {
    this.#options = options;
    for (const input of inputs) this.#add(input);
  }

  #add(input: string): void {
    const { stdin, recursive, exclude = [] } = this.#options;
    if (input === '-') {
      if (this.#isNew(input)) this.files.push({ file: STDIN_NAME, how: 'piped', read: () => collect(stdin) });
    } else if (/^https?:\/\//i.test(input)) {
      // Credentials and tokens travel in these parts of a URL.
      const file = input.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
      this.files.push({ file, message: 'a URL is not fetched; download it, or pipe it to `-f -`' });
    } else {
      const before = this.#met + this.excluded;
      this.#visit(input, false, exclusionTest(exclude, input));
      if (this.#met + this.excluded > before) return;
      const hint = recursive ? '' : '; -R reads its subdirectories too';
      this.files.push({ file: input, message: `the directory holds no .yaml, .yml or .json file${hint}` });
    }
  }

  #visit(path: string, found: boolean, isExcluded: (path: string) => boolean): void {
    if (isExcluded(path)) {
      this.excluded++;
      return;
    }
    try {
      const stats = statSync(path);
      if (!stats.isDirectory()) return this.#file(path, stats, found);
      const isForTools = /^(?:\.|node_modules$)/.test(basename(path));
      if (found && (!this.#options.recursive || isForTools)) return;
      if (!this.#isNew(identityOf(path))) {
        this.#met++;
        return;
      }
      const names = readdirSync(path).sort();
      const isChart = names.includes('Chart.yaml') && CHART_FOLDERS.some((name) => names.includes(name));
      if (isChart) this.charts.push(path);
      for (const name of names) {
        if (!isChart || !CHART_FOLDERS.includes(name)) this.#visit(join(path, name), true, isExcluded);
      }
    } catch (error) {
      const isDangling = ['ENOENT', 'ELOOP', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
      if (found && isDangling) return;
      this.#met++;
      this.files.push({ file: path, message: describeSystemError(error) });
    }
  }

  #file(file: string, stats: Stats, found: boolean): void {
    const isKustomization = stats.isFile() && KUSTOMIZATION_NAMES.includes(basename(file));
    if (found && !isKustomization && !(stats.isFile() && EXTENSIONS.includes(extname(file)))) return;
    this.#met++;
    if (!this.#isNew(identityOf(file))) return;
    if (found && isKustomization) return void this.kustomizations.push(file);
    if (stats.size > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
    if (stats.isFile()) this.files.push({ file, how: found ? 'found' : 'named', read: async () => readFileSync(file) });
    else this.files.push({ file, how: 'piped', read: () => collect(createReadStream(file)) });
  }

  #isNew(identity: string): boolean {
    return this.#seen.size < this.#seen.add(identity).size;
  }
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

/** A file that is open but deleted, as a here-document behind /dev/stdin is, has no real path. */
function identityOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
