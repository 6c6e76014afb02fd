import type { V1KeyToPath, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import type { Fact } from '../../shared/fact.ts';
import type { FieldPath } from '../../declared/field.ts';
import type { KeyedSource } from '../../facts/objects.ts';
import { cleanPath } from '../../linux/paths.ts';
import type { Pod } from './pod.ts';

/** A ConfigMap or Secret that a volume draws on. */
export interface Reference {
  readonly kind: 'ConfigMap' | 'Secret';
  readonly name: string;
  readonly optional: boolean;
  readonly items: readonly V1KeyToPath[];
  /** From the volume. */
  readonly field: FieldPath;
}

/** A file of a ConfigMap-like volume. */
export interface ProjectedFile {
  /** Undefined where it stands for all the keys of a source that was not read. */
  readonly path: string | undefined;
  readonly key?: string;
  readonly reference?: Reference;
  readonly mode: number;
  /** Where its mode is written, from the volume. */
  readonly modeField: FieldPath;
  /** A token or a certificate, whose mode and owner the kubelet may choose. */
  readonly credential: boolean;
}

const DEFAULT_MODE = 0o644;

/** Each of the four kinds as the projected volume that it equals. */
function sourcesOf(volume: V1Volume): { source: V1VolumeProjection; field: FieldPath }[] {
  const { configMap, secret, downwardAPI, projected } = volume;
  if (configMap) return [{ source: { configMap }, field: ['configMap'] }];
  if (secret) return [{ source: { secret: { ...secret, name: secret.secretName } }, field: ['secret'] }];
  if (downwardAPI) return [{ source: { downwardAPI }, field: ['downwardAPI'] }];
  return (projected?.sources ?? []).map((source, index) => ({
    source,
    field: ['projected', 'sources', index, ...Object.keys(source).slice(0, 1)],
  }));
}

function referenceIn({ configMap, secret }: V1VolumeProjection, field: FieldPath): Reference | undefined {
  const { name, optional = false, items = [] } = configMap ?? secret ?? {};
  return name ? { kind: configMap ? 'ConfigMap' : 'Secret', name, optional, items, field } : undefined;
}

export function referencesOf(volume: V1Volume): Reference[] {
  return sourcesOf(volume).flatMap(({ source, field }) => referenceIn(source, field) ?? []);
}

/** Undefined when nothing called for reading it. */
export function contentOf({ kind, name }: Reference, { facts, shape }: Pod): Fact<KeyedSource> | undefined {
  return facts.peek(kind, name, shape.namespace);
}

export function filesOf(
  volume: V1Volume,
  content: (reference: Reference) => Fact<KeyedSource> | undefined,
): ProjectedFile[] {
  const type = (['configMap', 'secret', 'downwardAPI', 'projected'] as const).find((key) => volume[key]);
  if (!type) return [];
  const plain = {
    mode: volume[type]?.defaultMode ?? DEFAULT_MODE,
    modeField: [type, 'defaultMode'],
    credential: false,
  };
  const relative = (path = ''): string => cleanPath(path).slice(1);

  return sourcesOf(volume).flatMap(({ source, field }): ProjectedFile[] => {
    const item = ({ path, mode }: { path?: string; mode?: number }, index: number): ProjectedFile => ({
      ...plain,
      path: relative(path),
      ...(mode !== undefined && { mode, modeField: [...field, 'items', index, 'mode'] }),
    });
    const reference = referenceIn(source, field);
    if (reference) {
      const stored = content(reference);
      const keys = stored?.state === 'known' ? stored.value.keys : stored?.state === 'absent' ? [] : undefined;
      if (reference.items.length === 0)
        return (keys ?? [undefined]).map((key) => ({ ...plain, path: key, key, reference }));
      return reference.items
        .map((entry, index) => ({ ...item(entry, index), key: entry.key, reference }))
        .filter(({ key }) => !reference.optional || !keys || keys.includes(key));
    }
    if (source.downwardAPI) return (source.downwardAPI.items ?? []).map(item);
    const { credentialBundlePath, keyPath, certificateChainPath } = source.podCertificate ?? {};
    const paths = [
      source.serviceAccountToken?.path,
      source.clusterTrustBundle?.path,
      credentialBundlePath,
      keyPath,
      certificateChainPath,
    ];
    const credentials = paths.flatMap((path) => (path ? { ...plain, path: relative(path), credential: true } : []));
    return credentials.length > 0 ? credentials : [{ ...plain, path: undefined }];
  });
}

/** The files at or beneath a subPath, with those whose names are not known. */
export function filesUnder(files: readonly ProjectedFile[], subPath: string): ProjectedFile[] {
  const wanted = subPath.replace(/^\.\.data(\/|$)/, '');
  const named = files.filter(({ path }) => wanted === '' || path === wanted || path?.startsWith(`${wanted}/`));
  return named.length > 0 ? named : files.filter(({ path }) => path === undefined);
}

/** The modes that mean something else in octal, which is how they were meant: 400 is 0620. */
export function isDecimalSlip(mode: number): boolean {
  return [400, 404, 440, 444, 500].includes(mode);
}
