/** Derives the table of field types that manifests are checked against. Run it after upgrading client-node. */
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { BUILT_IN_KINDS } from '../src/sources/files/read/kinds.ts';

type Fields = Record<string, string>;

interface Attribute {
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

/** What client-node has no model of. */
const EXTRA_MODELS: Readonly<Record<string, Fields>> = {
  CustomResource: { metadata: 'V1ObjectMeta' },
  PodPreset: { metadata: 'V1ObjectMeta', spec: 'PodPresetSpec' },
  PodPresetSpec: {
    selector: 'V1LabelSelector',
    env: '[]V1EnvVar',
    envFrom: '[]V1EnvFromSource',
    volumes: '[]V1Volume',
    volumeMounts: '[]V1VolumeMount',
  },
};

/** client-node calls these plain strings. A cluster test compares the result with the API server's own schema. */
const BASE64_FIELDS = ['V1Secret.data', 'V1ConfigMap.binaryData'];
const QUANTITY_FIELD =
  /\.(?:limits|requests|capacity|allocatable|allocatedResources|overhead|podFixed|sizeLimit|divisor)$|^V1ResourceQuota\w+\.(?:hard|used)$|^V1NodeAllocatableResourceClaimStatus\.resources$/;

function typeOf(field: string, type: string, format: string): string {
  const item = /^Array<(.*)>$/.exec(type)?.[1];
  if (item) return `[]${typeOf(field, item, format)}`;
  const entry = /^\{ \[key: string\]: (.*); \}$/.exec(type)?.[1];
  if (entry) return `{}${typeOf(field, entry, format)}`;
  if (type === 'string' && (format === 'byte' || BASE64_FIELDS.includes(field))) return 'base64';
  if (type === 'string' && QUANTITY_FIELD.test(field)) return 'quantity';
  if (type === 'number') return format === 'int32' ? 'int32' : 'int64';
  if (type === 'Date' || type === 'V1MicroTime') return 'time';
  return type === 'IntOrString' ? 'int-or-string' : type;
}

/** Node loads the models itself: a test runner's own loader would take many times as long over 300 small files. */
const load = createRequire(import.meta.url);

function fieldsOf(model: string): Fields {
  const module = load(`@kubernetes/client-node/dist/gen/models/${model}.js`) as Record<
    string,
    { attributeTypeMap: readonly Attribute[] }
  >;
  const attributes = module[model]?.attributeTypeMap ?? [];
  return Object.fromEntries(
    attributes.map(({ baseName, type, format }) => [baseName, typeOf(`${model}.${baseName}`, type, format)]),
  );
}

export function deriveModels(): Record<string, Fields> {
  const models = new Map<string, Fields>();
  const wanted = new Set([...BUILT_IN_KINDS.map(([, { model }]) => model), ...Object.keys(EXTRA_MODELS)]);
  for (const model of wanted) {
    const fields = EXTRA_MODELS[model] ?? fieldsOf(model);
    models.set(model, fields);
    for (const type of Object.values(fields)) {
      const name = /[A-Z]\w+$/.exec(type)?.[0];
      if (name) wanted.add(name);
    }
  }
  return Object.fromEntries([...models].sort(([a], [b]) => (a < b ? -1 : 1)));
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  const { format, resolveConfig } = await import('prettier');
  const filepath = 'src/sources/files/types/models.json';
  writeFileSync(
    filepath,
    await format(JSON.stringify(deriveModels()), { ...(await resolveConfig(filepath)), filepath }),
  );
}
