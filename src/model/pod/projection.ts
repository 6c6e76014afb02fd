import type { V1KeyToPath, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import type { FieldPath } from '../../declared/field.ts';
import { isTokenVolume } from '../../declared/spec.ts';
import { failedVolumes } from '../../facts/api/events.ts';
import { configMapNames, configMaps, secrets, type KeyedSource } from '../../facts/api/keyed-sources.ts';
import { cleanPath } from '../../linux/paths.ts';
import { valueOf, type Fact } from '../../shared/fact.ts';
import { isRecord } from '../../shared/json.ts';
import { hasStarted, type Pod } from './pod.ts';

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
  /** Where the spec chooses its owner. */
  readonly user?: number;
  /** A token or a certificate, whose mode and owner the kubelet may choose. */
  readonly credential: boolean;
}

export const DEFAULT_MODE = 0o644;

/** From 1.37, behind the gate AtomicWriteVolumeUserFields. The client's types do not have these yet. */
function ownerIn(holder: unknown, field: 'user' | 'defaultUser'): { user?: number } {
  const user = isRecord(holder) ? holder[field] : undefined;
  return typeof user === 'number' ? { user } : {};
}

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
  return sourcesOf(volume)
    .map(({ source, field }) => referenceIn(source, field))
    .filter((reference) => reference !== undefined);
}

/** The keys of a source, where they bear on a mount; otherwise it is not read, since it may be large or a Secret. */
export function contentOf(reference: Reference, pod: Pod, volume: V1Volume): Fact<KeyedSource> | undefined {
  if (isTokenVolume(volume)) return undefined;
  const { kind, name, items, optional } = reference;
  const usesSubPath = pod.mounts.some(({ spec }) => spec.name === volume.name && (spec.subPath || spec.subPathExpr));
  const isRestricted = (): boolean => filesOf(volume, () => undefined).some(({ mode }) => !(mode & 0o004));
  const keysMatter = usesSubPath || items.length > 0 || (optional && isRestricted());
  const mayBeMissing = kind === 'Secret' && !optional && !pod.containers.some(hasStarted);
  if (!keysMatter && !mayBeMissing) return undefined;
  return pod.facts.get(kind === 'Secret' ? secrets : configMaps, name, pod.shape.namespace);
}

/** A source as far as it takes to tell whether it exists. Undefined for a Secret that gives no sign of being missing. */
export function presenceOf(reference: Reference, pod: Pod, volume: V1Volume): Fact<KeyedSource | string> | undefined {
  const { facts, shape } = pod;
  const content = contentOf(reference, pod, volume);
  if (content || isTokenVolume(volume)) return content;
  if (reference.kind === 'ConfigMap') return configMapPresence(reference, pod);
  const failsToRefresh = valueOf(facts.get(failedVolumes, '', shape.namespace))?.includes(volume.name);
  return failsToRefresh ? facts.get(secrets, reference.name, shape.namespace) : undefined;
}

function configMapPresence({ name, optional }: Reference, { facts, shape, world }: Pod): Fact<KeyedSource | string> {
  const listed = facts.get(configMapNames, name, shape.namespace);
  if (listed.state !== 'absent' || optional || world.thorough) return listed;
  // In a large audit the names are read early, and the last pods may be newer than they are.
  const current = facts.get(configMaps, name, shape.namespace);
  return current.state === 'known' ? current : listed;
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
    ...ownerIn(volume[type], 'defaultUser'),
  };
  const relative = (path = ''): string => cleanPath(path).slice(1);

  return sourcesOf(volume).flatMap(({ source, field }): ProjectedFile[] => {
    const item = (entry: { path?: string; mode?: number }, index: number): ProjectedFile => ({
      ...plain,
      ...ownerIn(entry, 'user'),
      path: relative(entry.path),
      ...(entry.mode !== undefined && { mode: entry.mode, modeField: [...field, 'items', index, 'mode'] }),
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
    const owner = ownerIn(source.serviceAccountToken ?? source.clusterTrustBundle ?? source.podCertificate, 'user');
    const credentials = paths.flatMap((path) =>
      path ? { ...plain, ...owner, path: relative(path), credential: true } : [],
    );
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
