import { objectKindNamed } from '../declared/object-kinds.ts';
import type { Target } from '../declared/selection.ts';
import { WORKLOAD_KIND_NAMES, WORKLOAD_KINDS } from '../declared/workload-kinds.ts';
import { unique } from '../shared/collections.ts';
import { UserError } from '../shared/errors.ts';

const NAMESPACE_WORDS = ['namespace', 'namespaces', 'ns'];

/** The kind that a word stands for: singular, plural or short, in any case, with or without its API group. */
export function kindNamed(word: string): string | undefined {
  const name = word.toLowerCase().replace(/(\.v1\w*)?\.(apps|batch|extensions)$/, '');
  if (['pod', 'pods', 'po'].includes(name)) return 'Pod';
  return WORKLOAD_KIND_NAMES.find((kind) =>
    [kind.toLowerCase(), WORKLOAD_KINDS[kind].resource, WORKLOAD_KINDS[kind].shortName].includes(name),
  );
}

/** Reads `NAME…`, `KIND NAME…` and `KIND/NAME…`. */
export function parseTargets(words: readonly string[]): Target[] {
  const [first = '', ...names] = words;
  // Words such as `node` and `secret` can be the names of pods, so those kinds need their slash.
  const kind = kindNamed(first);
  if (kind === undefined) return words.map(parseTarget);
  if (names.some((name) => name.includes('/')))
    throw new UserError(`write the kind once: "${first} NAME" or "${first}/NAME"`);
  return names.length > 0 ? names.map((name) => ({ kind, name })) : [{ kind }];
}

function parseTarget(word: string): Target {
  const parts = word.split('/');
  const [kind = '', name] = parts;
  if (parts.length > 2 || parts.includes(''))
    throw new UserError(`"${word}" is no target; write NAME or KIND/NAME, and give the namespace with -n`);
  return name === undefined ? { name: word } : { kind: kindNamed(kind) ?? objectKindNamed(kind) ?? kind, name };
}

/** Reads `NAME`, `namespace NAME` and `ns/NAME`, which must agree with `-n`. */
export function parseNamespace(words: readonly string[], flag: string | undefined): string | undefined {
  const named = (NAMESPACE_WORDS.includes(words[0] ?? '') ? words.slice(1) : words).map((word) =>
    word.replace(/^(namespaces?|ns)\//, ''),
  );
  const malformed = named.findIndex((name) => name === '' || name.includes('/'));
  if (malformed >= 0) throw new UserError(`"${words.at(malformed - named.length)}" names no namespace`);
  const names = unique([...named, flag]);
  if (names.length > 1)
    throw new UserError(`one namespace at a time: "${names[0]}" and "${names[1]}" were both given; use -A for all`);
  return names[0];
}

/** Whether the words of `audit` name a pod or a workload, and not a namespace. */
export function namesTarget(words: readonly string[]): boolean {
  const [first = ''] = words;
  return first.includes('/')
    ? !NAMESPACE_WORDS.includes(first.split('/')[0] ?? '')
    : words.length > 1 && kindNamed(first) !== undefined;
}
