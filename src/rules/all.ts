import { accessDenied } from './access/access-denied.ts';
import { exportDenied } from './access/export-denied.ts';
import { admissionConflict } from './admission/admission-conflict.ts';
import { mountRefused } from './host-paths/mount-refused.ts';
import { claimContention } from './references/claim-contention.ts';
import { dataDirectoryMode } from './host-paths/data-directory-mode.ts';
import { deadMount } from './running/dead-mount.ts';
import { decimalMode } from './access/decimal-mode.ts';
import { duplicateClaim } from './references/duplicate-claim.ts';
import { fileModeChanged } from './access/file-mode-changed.ts';
import { forcedReadOnly } from './modes/forced-read-only.ts';
import { hostExposure } from './host-paths/host-exposure.ts';
import { hostpathAutoCreated } from './host-paths/hostpath-auto-created.ts';
import { hostpathMissing } from './host-paths/hostpath-missing.ts';
import { hostpathTypeMismatch } from './host-paths/hostpath-type-mismatch.ts';
import { inheritedNoexec } from './running/inherited-noexec.ts';
import { injectedMount } from './admission/injected-mount.ts';
import { invalidMount } from './admission/invalid-mount.ts';
import { misspeltField } from './admission/misspelt-field.ts';
import { missingSource } from './references/missing-source.ts';
import { mountFailed } from './host-paths/mount-failed.ts';
import { nestedMountBlocked } from './references/nested-mount-blocked.ts';
import { nodeDrift } from './access/node-drift.ts';
import { notReadOnly } from './modes/not-read-only.ts';
import { propagationUnavailable } from './running/propagation-unavailable.ts';
import { remountedReadOnly } from './running/remounted-read-only.ts';
import { selinuxLabel } from './access/selinux-label.ts';
import { shadowedPath } from './references/shadowed-path.ts';
import { staleBind } from './running/stale-bind.ts';
import { subpathMissing } from './references/subpath-missing.ts';
import { subpathStale } from './references/subpath-stale.ts';
import { symlinkEscape } from './running/symlink-escape.ts';
import { unsupportedFeature } from './modes/unsupported-feature.ts';
import { writableSubmount } from './running/writable-submount.ts';
import { writeFailed } from './access/write-failed.ts';
import type { Rule } from './rule.ts';

/** An id is never renamed or reused. */
export const RULES: readonly Rule[] = [
  forcedReadOnly,
  notReadOnly,
  unsupportedFeature,
  hostpathMissing,
  hostpathTypeMismatch,
  hostpathAutoCreated,
  dataDirectoryMode,
  mountRefused,
  mountFailed,
  hostExposure,
  accessDenied,
  fileModeChanged,
  decimalMode,
  selinuxLabel,
  exportDenied,
  nodeDrift,
  writeFailed,
  missingSource,
  subpathMissing,
  subpathStale,
  nestedMountBlocked,
  shadowedPath,
  duplicateClaim,
  claimContention,
  remountedReadOnly,
  deadMount,
  staleBind,
  writableSubmount,
  inheritedNoexec,
  propagationUnavailable,
  symlinkEscape,
  injectedMount,
  admissionConflict,
  invalidMount,
  misspeltField,
];

export function findRule(id: string): Rule | undefined {
  return RULES.find((rule) => rule.id === id);
}
