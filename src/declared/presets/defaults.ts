// oxlint-disable typescript/no-misused-spread -- client-node declares classes, but these values are plain JSON.
import type { V1EnvVar, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { quantityValue } from '../quantity.ts';

type Defaults = Readonly<Record<string, string | number | boolean>>;

const FILE_MODE = { defaultMode: 0o644 };

/** What the API server fills in, by the key of the object that it fills. */
const DEFAULTS = new Map<string, Defaults>([
  ['configMap', FILE_MODE],
  ['secret', FILE_MODE],
  ['downwardAPI', FILE_MODE],
  ['projected', FILE_MODE],
  ['fieldRef', { apiVersion: 'v1' }],
  ['serviceAccountToken', { expirationSeconds: 3600 }],
  ['iscsi', { iscsiInterface: 'default' }],
  ['rbd', { pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' }],
  ['azureDisk', { cachingMode: 'ReadWrite', kind: 'Shared', fsType: 'ext4' }],
  ['scaleIO', { storageMode: 'ThinProvisioned', fsType: 'xfs' }],
]);

/** Fields where `false`, 0 or "" is not the same as leaving them out. */
const OPTIONAL_FIELD =
  /\.(?:optional|mode|defaultMode|mountPropagation|sizeLimit)$|^csi\.(?:readOnly|fsType)$|^fc\.lun$/;

/** Text that is equal for two values exactly when they are equal once the API server has decoded and defaulted them. */
export function canonical(value: V1Volume | V1VolumeMount | V1EnvVar): string {
  return JSON.stringify(normalize(value, ''));
}

export function withDefaultSource(volume: V1Volume): V1Volume {
  return Object.keys(volume).every((key) => key === 'name') ? { ...volume, emptyDir: {} } : volume;
}

function normalize(value: unknown, parent: string): unknown {
  if (Array.isArray(value)) return value.map((item) => normalize(item, parent));
  if (typeof value !== 'object' || value === null) return value;
  const isFreeMap = parent === 'options' || parent === 'volumeAttributes';
  const defaults = DEFAULTS.get(parent);
  const entries = Object.entries(value as Record<string, unknown>).flatMap(([key, field]): [string, unknown][] => {
    if (isFreeMap) return [[key, field]];
    const isQuantity = (key === 'sizeLimit' || key === 'divisor') && typeof field === 'string';
    const plain = isQuantity ? quantityValue(field) : normalize(field, key);
    const isEmpty = Array.isArray(plain) ? plain.length === 0 : !plain && !OPTIONAL_FIELD.test(`${parent}.${key}`);
    return plain === undefined || isEmpty || plain === defaults?.[key] ? [] : [[key, plain]];
  });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
