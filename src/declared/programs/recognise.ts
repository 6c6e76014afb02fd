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
}

const IMAGE = /(?:^|\/)([^/:@]+)(?::([^@/]+))?(?:@.*)?$/;

export function recognise(container: V1Container): ProgramUse | undefined {
  const [, image = '', tag] = IMAGE.exec(container.image ?? '') ?? [];
  const words = [...(container.command ?? []), ...(container.args ?? [])].flatMap(wordsOf);
  const executables = words
    .filter((word, index) => !word.startsWith('-') && !/^--[^=]+$/.test(words[index - 1] ?? ''))
    .map((word) => word.replace(/^(.*bin\/|\.?\/)/, ''));
  const runsAny = (names: readonly string[]): boolean => names.some((name) => executables.includes(name));
  const isNamed = ({ images, servers }: Program): boolean => images.test(image) || servers.includes(container.name);

  const program =
    PROGRAMS.find(({ servers }) => runsAny(servers)) ?? PROGRAMS.find((each) => isNamed(each) && !runsAny(each.tools));
  if (!program) return undefined;
  return {
    name: program.name,
    version: program.images.test(image) ? tag : undefined,
    dataDirectory: program.data && dataDirectoryIn(container, words, program.data),
  };
}

/** An argument is one word if it is a flag, and may otherwise be a script. */
function wordsOf(argument: string): string[] {
  if (/^--?[\w.-]+=/.test(argument)) return [argument];
  return (argument.match(/(?:"[^"]*"|'[^']*'|[^\s;&|\\"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));
}

function dataDirectoryIn(container: V1Container, words: string[], data: DataDirectory): string | null | undefined {
  const variable = (name: string | undefined) => container.env?.findLast((candidate) => candidate.name === name);
  const at = words.findLastIndex((word) => word.startsWith('-') && word.replace(/^--?|=.*$/gs, '') === data.flag);
  const written = at < 0 ? variable(data.variable)?.value : (/=(.*)$/s.exec(words[at] ?? '')?.[1] ?? words[at + 1]);
  if (!written) return variable(data.variable)?.valueFrom ? null : undefined;

  const path = expand(written.replace(/\$\{(\w+)\}|\$(\w+)/g, '$$($1$2)'), (name) => variable(name)?.value);
  const base = path.startsWith('/') ? '/' : container.workingDir;
  return path.includes('$') || !base ? null : joinPath(base, path);
}
