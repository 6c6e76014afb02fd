import type { V1PersistentVolumeClaimSpec, V1PersistentVolumeClaimTemplate } from '@kubernetes/client-node';
import { isDnsSubdomain } from '../names.ts';
import { quantityValue } from '../quantity.ts';
import { checkLabel, checkLabels, checkSelector } from './labels.ts';
import type { Scope } from './scope.ts';

const RESERVED_METADATA = [
  'name',
  'generateName',
  'namespace',
  'uid',
  'resourceVersion',
  'finalizers',
  'ownerReferences',
] as const;

/** The claim of a generic ephemeral volume. */
export function checkClaimTemplate(scope: Scope, { metadata = {}, spec }: V1PersistentVolumeClaimTemplate): void {
  for (const key of RESERVED_METADATA.filter((reserved) => metadata[reserved]?.length)) {
    scope
      .at('metadata', key)
      .fault('cannot be set', 'keep only labels and annotations; the claim is named after the pod');
  }
  checkLabels(scope.at('metadata', 'labels'), metadata.labels);
  for (const key of Object.keys(metadata.annotations ?? {}))
    checkLabel(scope.at('metadata', 'annotations'), key.toLowerCase(), []);
  checkClaimSpec(scope.at('spec'), spec ?? {});
}

function checkClaimSpec(scope: Scope, spec: V1PersistentVolumeClaimSpec): void {
  const { accessModes = [], storageClassName, dataSource, dataSourceRef } = spec;
  scope.require(spec, 'accessModes');
  for (const [index, mode] of accessModes.entries()) {
    scope.at('accessModes', index).oneOf(mode, ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod']);
  }
  if (accessModes.includes('ReadWriteOncePod') && new Set(accessModes).size > 1) {
    scope.at('accessModes').fault('has ReadWriteOncePod beside another mode', 'keep one of them');
  }
  if (!(quantityValue(spec.resources?.requests?.storage ?? '0') > 0)) {
    scope.at('resources', 'requests', 'storage').fault('is missing, or not above zero', 'ask for a size, such as 1Gi');
  }
  scope.at('volumeMode').oneOf(spec.volumeMode, ['Filesystem', 'Block']);
  if (storageClassName && !isDnsSubdomain(storageClassName)) {
    scope.at('storageClassName').fault(`cannot be "${storageClassName}"`, 'name a StorageClass');
  }
  checkSelector(scope.at('selector'), spec.selector);

  for (const key of ['dataSource', 'dataSourceRef'] as const) {
    const source = spec[key];
    if (!source) continue;
    scope.at(key).require(source, 'name', 'kind');
    if (source.kind && source.kind !== 'PersistentVolumeClaim') scope.at(key).require(source, 'apiGroup');
  }
  const differ = (['apiGroup', 'kind', 'name'] as const).some((key) => dataSource?.[key] !== dataSourceRef?.[key]);
  if (dataSource && dataSourceRef && differ)
    scope.at('dataSourceRef').fault('differs from dataSource', 'keep one of them');
}
