import { accessDenied } from './access-denied.ts';
import { admissionConflict } from './admission-conflict.ts';
import { claimContention } from './claim-contention.ts';
import { dataDirectoryMode } from './data-directory-mode.ts';
import { deadMount } from './dead-mount.ts';
import { decimalMode } from './decimal-mode.ts';
import { duplicateClaim } from './duplicate-claim.ts';
import { fileModeChanged } from './file-mode-changed.ts';
import { forcedReadOnly } from './forced-read-only.ts';
import { hostpathAutoCreated } from './hostpath-auto-created.ts';
import { hostpathMissing } from './hostpath-missing.ts';
import { hostpathTypeMismatch } from './hostpath-type-mismatch.ts';
import { inheritedNoexec } from './inherited-noexec.ts';
import { injectedMount } from './injected-mount.ts';
import { invalidMount } from './invalid-mount.ts';
import { missingSource } from './missing-source.ts';
import { mountFailed } from './mount-failed.ts';
import { nestedMountBlocked } from './nested-mount-blocked.ts';
import { nodeDrift } from './node-drift.ts';
import { notReadOnly } from './not-read-only.ts';
import { propagationUnavailable } from './propagation-unavailable.ts';
import { remountedReadOnly } from './remounted-read-only.ts';
import { selinuxLabel } from './selinux-label.ts';
import { shadowedPath } from './shadowed-path.ts';
import { staleBind } from './stale-bind.ts';
import { subpathMissing } from './subpath-missing.ts';
import { subpathStale } from './subpath-stale.ts';
import { symlinkEscape } from './symlink-escape.ts';
import { unsupportedFeature } from './unsupported-feature.ts';
import { writableSubmount } from './writable-submount.ts';
import { writeFailed } from './write-failed.ts';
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
  mountFailed,
  accessDenied,
  fileModeChanged,
  decimalMode,
  selinuxLabel,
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
];

export function findRule(id: string): Rule | undefined {
  return RULES.find((rule) => rule.id === id);
}
