import type { PersistentVolumeInfo } from '../../facts/api/persistent-volume.ts';
import { derive } from '../../facts/store.ts';
import { known, unknown, valueOf, type Known, type Unknown } from '../../shared/fact.ts';
import { isRecord } from '../../shared/json.ts';
import { hasReadOnlyFileSystem, isReadOnly, kernelMountOf, nodeMountOf } from '../node/observed.ts';
import { diskErrorsOf } from '../node/storage.ts';
import { isMigrated } from '../pod/migration.ts';
import type { Mount } from '../pod/pod.ts';
import { isApiVolume } from '../pod/volume.ts';
import { isExportedReadOnly } from './served.ts';

export type ReadOnlyCause = 'volume-mount' | 'volume-type' | 'claim' | 'volume-source' | 'mount-option' | 'file-system';

export interface Mode {
  /** Undefined when it is writable. */
  readonly cause: ReadOnlyCause | undefined;
  readonly basis: 'observed' | 'derived';
}

type ModeFact = Known<Mode> | Unknown;

/** Sources that, written in a pod, have a `readOnly` field which the kubelet obeys. From pkg/volume at 1.20 and 1.36. */
const OWN_FLAG_SOURCES: ReadonlySet<string> = new Set([
  ...[
    'awsElasticBlockStore',
    'azureDisk',
    'azureFile',
    'cephfs',
    'cinder',
    'csi',
    'fc',
    'flexVolume',
    'gcePersistentDisk',
  ],
  ...['glusterfs', 'iscsi', 'nfs', 'portworxVolume', 'quobyte', 'rbd', 'scaleIO', 'storageos'],
]);
const FLAGLESS_SOURCES: ReadonlySet<string> = new Set([
  ...['emptyDir', 'gitRepo', 'hostPath', 'local', 'flocker', 'photonPersistentDisk', 'vsphereVolume'],
]);
/** As PersistentVolumes, and unless they are migrated to CSI, these obey their own field and not the claim's. */
const CLAIM_IGNORING_SOURCES: ReadonlySet<string> = new Set(['cephfs', 'azureDisk', 'vsphereVolume']);

const derived = (cause?: ReadOnlyCause): ModeFact => known({ cause, basis: 'derived' });

/** Observed beats derived. */
export const modeOf = derive((mount: Mount): ModeFact => {
  const expected = derivedModeOf(mount);
  const kernel = valueOf(kernelMountOf(mount));
  const takesNoWrite = diskErrorsOf(mount)?.opens === false || isExportedReadOnly(mount);
  if (takesNoWrite && !valueOf(expected)?.cause) return known({ cause: 'file-system', basis: 'observed' });
  if (!kernel) return valueOf(expected)?.cause ? expected : (modeOnNode(mount) ?? expected);
  if (!isReadOnly(kernel)) return known({ cause: undefined, basis: 'observed' });
  const requested = readOnlyRequestOf(mount);
  const asked = requested && (requested.kind === 'option' ? 'mount-option' : 'volume-source');
  const cause = valueOf(expected)?.cause ?? asked ?? (isApiVolume(mount.volume) ? 'volume-type' : 'file-system');
  return known({ cause, basis: 'observed' });
});

export function isReadOnlyMount(mount: Mount): boolean {
  return valueOf(modeOf(mount))?.cause !== undefined;
}

/** What the kubelet's rules make of the spec. */
export function derivedModeOf(mount: Mount): ModeFact {
  const { volume } = mount;
  if (mount.declared === 'ro') return derived('volume-mount');
  if (volume.type === 'image') return derived('volume-type');
  if (isApiVolume(volume)) return ifPluginIsObeyed(mount, 'volume-type');
  if (volume.claim) return claimMode(mount);
  if (OWN_FLAG_SOURCES.has(volume.type))
    return derived(hasOwnFlag(volume.spec, volume.type) ? 'volume-source' : undefined);
  return FLAGLESS_SOURCES.has(volume.type) ? derived() : unknownSource(volume.type);
}

function claimMode(mount: Mount): ModeFact {
  const { readOnly, persistentVolume } = mount.volume.claim ?? {};
  if (persistentVolume?.state !== 'known') {
    return readOnly ? derived('claim') : (persistentVolume ?? unknownSource(mount.volume.type));
  }
  const { spec } = persistentVolume.value;
  const sourceType = isMigrated(mount.volume, mount.pod) ? 'csi' : persistentVolume.value.sourceType;
  if (CLAIM_IGNORING_SOURCES.has(sourceType)) {
    if (hasOwnFlag(spec, sourceType)) return derived('volume-source');
  } else if (readOnly) {
    // Every other source is mounted read-only on the node too, whatever the runtime is told.
    return sourceType === 'hostPath' ? ifPluginIsObeyed(mount, 'claim') : derived('claim');
  }
  if (!OWN_FLAG_SOURCES.has(sourceType) && !FLAGLESS_SOURCES.has(sourceType)) return unknownSource(sourceType);

  const request = readOnlyRequestOf(mount);
  if (request && sourceType === 'csi') return dependsOn(mount, `the CSI driver decides what ${request.text} does`);
  if (request?.kind !== 'option' || sourceType === 'hostPath') return derived();
  return sourceType === 'local' ? dependsOn(mount, RUNC_DECIDES) : derived('mount-option');
}

const RUNC_DECIDES = 'a read-only bind mount stays so under runc 1.1, and is writable from runc 1.2';

/** ReadOnlyAPIDataVolumes guards all that a volume plugin says, and not only the four kinds that it is named for. */
function ifPluginIsObeyed({ pod }: Mount, cause: ReadOnlyCause): ModeFact {
  const gate = pod.kubelet.gate('ReadOnlyAPIDataVolumes');
  return gate.state === 'known' ? derived(gate.value.enabled ? cause : undefined) : gate;
}

/** For a container with no process: what the node's own mount will hand down. */
function modeOnNode(mount: Mount): ModeFact | undefined {
  const entry = nodeMountOf(mount);
  if (!entry || !isReadOnly(entry)) return undefined;
  if (!hasReadOnlyFileSystem(entry)) return dependsOn(mount, RUNC_DECIDES);
  return known({
    cause: readOnlyRequestOf(mount)?.kind === 'option' ? 'mount-option' : 'file-system',
    basis: 'observed',
  });
}

function dependsOn(mount: Mount, cause: string): Unknown {
  const kernel = kernelMountOf(mount);
  return kernel.state === 'unknown'
    ? unknown(kernel.reason, `${cause}, and ${kernel.why}`)
    : unknown('unsupported', `${cause}; only a running container shows which`);
}

function unknownSource(type: string): Unknown {
  return unknown('unsupported', `the volume source "${type}" is not one that this version knows`);
}

function hasOwnFlag(spec: object, sourceType: string): boolean {
  const source = (spec as Record<string, unknown>)[sourceType];
  return isRecord(source) && source.readOnly === true;
}

export interface ReadOnlyRequest {
  readonly kind: 'option' | 'field' | 'access-mode';
  readonly text: string;
}

/** How a claim or its PersistentVolume asks for read-only in a way that may not be obeyed. */
export function readOnlyRequestOf({ volume: { claim } }: Mount): ReadOnlyRequest | undefined {
  const persistent: PersistentVolumeInfo | undefined = valueOf(claim?.persistentVolume);
  if (persistent?.mountOptions.findLast((option) => option === 'ro' || option === 'rw') === 'ro') {
    return { kind: 'option', text: 'the mount option "ro"' };
  }
  if (persistent && hasOwnFlag(persistent.spec, persistent.sourceType)) {
    return { kind: 'field', text: `the PersistentVolume's ${persistent.sourceType}.readOnly` };
  }
  const onlyReads = (modes: readonly string[] = []): boolean =>
    modes.length > 0 && modes.every((m) => m === 'ReadOnlyMany');
  return onlyReads(valueOf(claim?.info)?.accessModes) || onlyReads(persistent?.spec.accessModes)
    ? { kind: 'access-mode', text: 'ReadOnlyMany' }
    : undefined;
}

const CAUSES: Readonly<Record<ReadOnlyCause, string>> = {
  'volume-mount': 'the mount has readOnly: true',
  'volume-type': 'the kubelet forces that on this type of volume',
  claim: 'the reference to the claim has readOnly: true',
  'volume-source': 'the volume source is read-only',
  'mount-option': 'the PersistentVolume has the mount option "ro"',
  'file-system': 'the file system behind it is read-only',
};

export function explainCause(cause: ReadOnlyCause): string {
  return CAUSES[cause];
}
