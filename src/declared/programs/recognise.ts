import type { V1Container } from '@kubernetes/client-node';
import { joinPath } from '../../linux/paths.ts';
import { expand } from '../variables.ts';
import type { DataDirectory, Program } from './program.ts';
import { PROGRAMS } from './table.ts';

/** What a container's spec shows of the known program that it runs. It is all that is kept of its command line. */
export interface ProgramUse {
  readonly name: string;
  /** From the tag of the program's own image. */
  readonly version?: string;
  /** Null where the spec sets it in a way that it does not show. */
  readonly dataDirectory?: string | null;
  /** Set where the image is taken to be laid out like the program's own. */
  readonly ownImage?: true;
  /** Set where the spec's command starts the server in place of the entrypoint, and sets no mode first. */
  readonly bare?: true;
  /** Set where a flag sets the data directory, so that the variable would not. */
  readonly flagged?: true;
}

/** These makers keep the names of programs, and lay their images out in their own way. */
const OTHER_LAYOUT = /bitnami|chainguard|cgr\.dev|redhat|rhel|sclorg|centos|crunchy|cloudnative-pg|ubuntu|rancher/;
/** After these, a server's name is that of a user or a host. */
const TAKES_NAMES =
  /^(chown|chgrp|id|nc|nslookup|ping|getent|wait-for\S*|echo|for|to|psql|pg_\w+|createdb|su|gosu|su-exec)$/;
const IMAGE = /(?:^|\/)([^/:@]+)(?::([^@/]+))?(?:@.*)?$/;

export function recognise(container: V1Container): ProgramUse | undefined {
  const [, image = '', tag] = IMAGE.exec(container.image ?? '') ?? [];
  const words = [...(container.command ?? []), ...(container.args ?? [])].flatMap(wordsOf);
  const executables = words
    .filter((word, index) => !word.startsWith('-') && !/^(--[^=]+|-[hUdu])$/.test(words[index - 1] ?? ''))
    .map((word) => word.replace(/^(.*bin\/|\.?\/)/, ''));
  const runsAny = (names: readonly string[]): boolean => names.some((name) => executables.includes(name));
  const hasOwnCommand = Boolean(container.command?.length) && !words.some((word) => /entrypoint|run\.sh/.test(word));
  const isNamed = ({ images, servers, variables }: Program): boolean =>
    images.test(image) ||
    servers.includes(container.name) ||
    (container.env ?? []).some(({ name }) => variables?.test(name));
  const startsServer = ({ servers }: Program): boolean =>
    executables.some((word, index) => servers.includes(word) && !TAKES_NAMES.test(executables[index - 1] ?? ''));
  // A command of the spec's own that names no server, such as a chown, only borrows the image.
  const mayRun = (each: Program): boolean =>
    !runsAny(each.tools) && (!hasOwnCommand || container.command?.some((word) => word.endsWith('.sh')) === true);

  const started = PROGRAMS.filter(startsServer);
  const program = started[0] ?? PROGRAMS.find((each) => isNamed(each) && mayRun(each));
  if (!program) return undefined;
  const isOwn = program.images.test(image);
  const { data } = program;
  return {
    name: program.name,
    version: isOwn ? tag : undefined,
    dataDirectory: data && dataDirectoryIn(container, words, data),
    ownImage: (isOwn && !isRebuilt(container.image ?? '', image)) || undefined,
    bare: (hasOwnCommand && started[0] === program && !runsAny(['chmod'])) || undefined,
    flagged: (data && flagAt(words, data) >= 0) || undefined,
  };
}

/** On Docker Hub a program's makers have an account that begins like its name, as in `prom/prometheus`. */
function isRebuilt(reference: string, image: string): boolean {
  const account = /^(?:docker\.io\/)?(\w[\w-]*)\/[^/]+$/.exec(reference)?.[1];
  const isStranger =
    account && !/^(library|localhost|amd64|arm\d+v\d)$/.test(account) && !image.startsWith(account.slice(0, 4));
  return Boolean(isStranger) || OTHER_LAYOUT.test(reference);
}

function flagAt(words: readonly string[], { flag }: DataDirectory): number {
  return words.findLastIndex((word) => word.startsWith('-') && word.replace(/^--?|=.*$/gs, '') === flag);
}

/** An argument is one word if it is a flag, and may otherwise be a script. */
function wordsOf(argument: string): string[] {
  if (/^--?[\w.-]+=/.test(argument)) return [argument];
  return (argument.match(/(?:"[^"]*"|'[^']*'|[^\s;&|\\"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));
}

function dataDirectoryIn(container: V1Container, words: string[], data: DataDirectory): string | null | undefined {
  const variable = (name: string | undefined) => container.env?.findLast((candidate) => candidate.name === name);
  const at = flagAt(words, data);
  const written = at < 0 ? variable(data.variable)?.value : (/=(.*)$/s.exec(words[at] ?? '')?.[1] ?? words[at + 1]);
  if (!written) return variable(data.variable)?.valueFrom ? null : undefined;

  const path = expand(written.replace(/\$\{(\w+)\}|\$(\w+)/g, '$$($1$2)'), (name) => variable(name)?.value);
  const base = path.startsWith('/') ? '/' : container.workingDir;
  return path.includes('$') || !base ? null : joinPath(base, path);
}

/** From a tag such as `16.2-alpine` or `2.14-pg16`. */
export function majorOf({ version = '' }: ProgramUse): number | undefined {
  const major = /pg(\d+)/.exec(version)?.[1] ?? /^v?(\d+)/.exec(version)?.[1];
  return major === undefined ? undefined : Number(major);
}
