import type { V1StorageClass } from '@kubernetes/client-node';
import type { Fact } from '../../shared/fact.ts';
import { apiObject } from '../object.ts';
import { Facts, indexOf } from '../store.ts';

const DEFAULT_MARKS = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];

export const storageClasses = apiObject({
  kind: 'StorageClass',
  apiVersion: 'storage.k8s.io/v1',
  resource: 'storageclasses',
  namespaced: false,
  read: 'list',
  verbs: ['list'],
  why: 'How a claim is provisioned',
  keep: ({ metadata, provisioner, volumeBindingMode, allowVolumeExpansion }: V1StorageClass) => ({
    name: metadata?.name ?? '',
    /** Undefined where its volumes are made by hand. */
    provisioner: provisioner === 'kubernetes.io/no-provisioner' ? undefined : provisioner,
    waitsForPod: volumeBindingMode === 'WaitForFirstConsumer',
    expands: allowVolumeExpansion === true,
    isDefault: DEFAULT_MARKS.some((mark) => metadata?.annotations?.[mark] === 'true'),
  }),
});

export type StorageClassInfo = ReturnType<typeof storageClasses.keep>;

export const classesNamed = indexOf(storageClasses.all, ({ name }) => [name]);
const byDefault = indexOf(storageClasses.all, ({ isDefault }) => [String(isDefault)]);

export function defaultClasses(facts: Facts): Fact<readonly StorageClassInfo[]> {
  return byDefault(facts, 'true');
}
