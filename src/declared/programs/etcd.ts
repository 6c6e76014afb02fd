import type { V1Container } from '@kubernetes/client-node';
import { joinPath } from '../../linux/paths.ts';
import { expand } from '../variables.ts';
import { atLeast, parseVersion } from '../../shared/version.ts';

export interface Etcd {
  /** Undefined where it is set in a way that the spec does not show. */
  readonly dataDirectory?: string;
  /** From the tag of an etcd image. */
  readonly version?: string;
}

const ETCD_IMAGE = /(?:^|[/-])etcd(?:-(?:amd64|arm64|arm|ppc64le|s390x))?(?::([^@/]+))?(?:@.*)?$/;
const DATA_DIRECTORY_FLAG = /^--?data-dir(?:=(.*))?$/s;

/** Recognises a container that runs the etcd server and names its data directory. */
export function etcdOf(container: V1Container): Etcd | undefined {
  const commandLine = [...(container.command ?? []), ...(container.args ?? [])];
  const image = ETCD_IMAGE.exec(container.image ?? '');
  if (!image && container.name !== 'etcd' && !commandLine.some((word) => word.includes('etcd'))) return undefined;

  const words = commandLine.flatMap((word) => (DATA_DIRECTORY_FLAG.test(word) ? word : scriptWords(word)));
  const programs = words.filter((word, index) => !word.startsWith('-') && !/^--[^=]+$/.test(words[index - 1] ?? ''));
  const runs = (program: RegExp): boolean => programs.some((word) => program.test(word));
  const isServer =
    runs(/^(?:.*bin\/|\.?\/)?etcd$/) || ((image || container.name === 'etcd') && !runs(/(^|\/)etcd(ctl|utl)$/));
  if (!isServer) return undefined;

  const variable = (name: string) => container.env?.findLast((candidate) => candidate.name === name);
  const flag = words.findLastIndex((word) => DATA_DIRECTORY_FLAG.test(word));
  const written =
    flag < 0 ? variable('ETCD_DATA_DIR')?.value : (DATA_DIRECTORY_FLAG.exec(words[flag] ?? '')?.[1] ?? words[flag + 1]);
  if (!written) return variable('ETCD_DATA_DIR')?.valueFrom ? { version: image?.[1] } : undefined;

  const path = expand(written.replace(/\$\{(\w+)\}|\$(\w+)/g, '$$($1$2)'), (name) => variable(name)?.value);
  const base = path.startsWith('/') ? '/' : container.workingDir;
  return { dataDirectory: path.includes('$') || !base ? undefined : joinPath(base, path), version: image?.[1] };
}

function scriptWords(script: string): string[] {
  return (script.match(/(?:"[^"]*"|'[^']*'|[^\s;&|\\"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));
}

/** From etcd's pkg/fileutil, compared tag by tag. */
const MODE_CHECKS = [
  { since: '3.4.13', reaction: 'warns' },
  { since: '3.4.10', reaction: 'refuses' },
  { since: '3.4.0', reaction: 'ignores' },
  { since: '3.3.25', reaction: 'warns' },
  { since: '3.3.23', reaction: 'refuses' },
  { since: '0.0.0', reaction: 'ignores' },
] as const;

/** What this version does about a data directory that is not 0700. */
export function reactionToWideMode(etcd: Etcd): 'refuses' | 'warns' | 'ignores' | undefined {
  const version = parseVersion(etcd.version ?? '');
  return version && MODE_CHECKS.find(({ since }) => atLeast(version, since))?.reaction;
}
