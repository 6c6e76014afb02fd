import { isRecord } from '../../shared/json.ts';

/** The fields of a kubeconfig that bear on a connection. `'*'` stands for any key. */
const CLUSTER = {
  server: 'string',
  'certificate-authority': 'string',
  'certificate-authority-data': 'string',
  'insecure-skip-tls-verify': 'boolean',
  'tls-server-name': 'string',
  'proxy-url': 'string',
  'disable-compression': 'boolean',
  extensions: [{ name: 'string', extension: 'anything' }],
} as const;

const PLUGIN = {
  apiVersion: 'string',
  command: 'string',
  args: ['string'],
  env: [{ name: 'string', value: 'string' }],
  installHint: 'string',
  provideClusterInfo: 'boolean',
  interactiveMode: 'string',
} as const;

const USER = {
  'client-certificate': 'string',
  'client-certificate-data': 'string',
  'client-key': 'string',
  'client-key-data': 'string',
  token: 'string',
  tokenFile: 'string',
  username: 'string',
  password: 'string',
  as: 'string',
  'as-uid': 'string',
  'as-groups': ['string'],
  'as-user-extra': { '*': ['string'] },
  'auth-provider': { name: 'string', config: { '*': 'string' } },
  exec: PLUGIN,
} as const;

const CONTEXT = { cluster: 'string', user: 'string', namespace: 'string' } as const;

const FILE = {
  kind: 'string',
  'current-context': 'string',
  clusters: [{ name: 'string', cluster: CLUSTER }],
  users: [{ name: 'string', user: USER }],
  contexts: [{ name: 'string', context: CONTEXT }],
} as const;

type Shape = 'string' | 'boolean' | 'anything' | readonly [Shape] | { readonly [key: string]: Shape };

type Typed<S> = S extends 'string'
  ? string
  : S extends 'boolean'
    ? boolean
    : S extends 'anything'
      ? unknown
      : S extends readonly [infer Item]
        ? readonly Typed<Item>[]
        : S extends { readonly '*': infer Value }
          ? Readonly<Record<string, Typed<Value>>>
          : { readonly [Key in keyof S]?: Typed<S[Key]> };

export type ClusterEntry = Typed<typeof CLUSTER>;
export type PluginEntry = Typed<typeof PLUGIN>;
export type UserEntry = Typed<typeof USER>;
export type ContextEntry = Typed<typeof CONTEXT>;
export type KubeconfigFile = Typed<typeof FILE>;

/** Keeps the known fields that are not null. Throws at one of the wrong type, naming its place but never its value. */
export function toKubeconfigFile(document: unknown): KubeconfigFile {
  return conform(document, FILE, '') as KubeconfigFile;
}

function conform(value: unknown, shape: Shape, place: string): unknown {
  const refuse = (expected: string): never => {
    throw new Error(`${place.slice(1) || 'its content'} must be ${expected}`);
  };
  if (shape === 'anything') return value;
  if (shape === 'string') return typeof (value ?? '') === 'string' ? (value ?? '') : refuse('a string');
  if (shape === 'boolean') return typeof value === 'boolean' ? value : refuse('true or false');
  if (!isRecord(shape)) {
    const items = value ?? [];
    if (!Array.isArray(items)) return refuse('a list');
    return items.map((item, index) => conform(item, shape[0], `${place}[${index}]`));
  }
  const fields = value ?? {};
  if (!isRecord(fields)) return refuse('a mapping');
  const shapes = new Map(Object.entries<Shape>(shape));
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, field]) => {
      const fieldShape = shapes.get(key) ?? shapes.get('*');
      return fieldShape && field !== null ? [[key, conform(field, fieldShape, `${place}.${key}`)]] : [];
    }),
  );
}
