import * as v from 'valibot';
import { isRecord } from '../../shared/json.ts';

const text = v.string('a string');
const flag = v.boolean('true or false');
const mapping = v.custom<Record<string, unknown>>(isRecord, 'a mapping');
const texts = v.array(v.nullish(text, ''), 'a list');
const listOf = <Item extends v.GenericSchema>(item: Item) => v.array(item, 'a list');
const mapOf = <Value extends v.GenericSchema>(value: Value) => v.pipe(mapping, v.record(text, value));
const fields = <Entries extends v.ObjectEntries>(entries: Entries) => v.pipe(mapping, v.partial(v.object(entries)));

const CLUSTER = fields({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: listOf(fields({ name: text, extension: v.unknown() })),
});

const PLUGIN = fields({
  apiVersion: text,
  command: text,
  args: texts,
  env: listOf(fields({ name: text, value: text })),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const USER = fields({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': mapOf(texts),
  'auth-provider': fields({ name: text, config: mapOf(text) }),
  exec: PLUGIN,
});

const CONTEXT = fields({ cluster: text, user: text, namespace: text });

const FILE = fields({
  kind: v.picklist(['Config', ''], 'Config'),
  'current-context': text,
  clusters: listOf(fields({ name: text, cluster: CLUSTER })),
  users: listOf(fields({ name: text, user: USER })),
  contexts: listOf(fields({ name: text, context: CONTEXT })),
});

export type ClusterEntry = v.InferOutput<typeof CLUSTER>;
export type PluginEntry = v.InferOutput<typeof PLUGIN>;
export type UserEntry = v.InferOutput<typeof USER>;
export type ContextEntry = v.InferOutput<typeof CONTEXT>;
export type KubeconfigFile = v.InferOutput<typeof FILE>;

/** Keeps the known fields that are not null. Throws at one of the wrong type, naming its place but never its value. */
export function toKubeconfigFile(document: unknown): KubeconfigFile {
  const withoutNulls: unknown = JSON.parse(JSON.stringify(document ?? {}, (_, value: unknown) => value ?? undefined));
  const result = v.safeParse(FILE, withoutNulls);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = v.getDotPath(issue)?.replace(/\.(\d+)/g, '[$1]');
  throw new Error(`its ${place ?? 'content'} must be ${issue.message}`);
}
