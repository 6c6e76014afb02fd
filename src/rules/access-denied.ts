import { isWritingMeant, readPermissionOf, writePermissionOf, type Permission } from '../model/access.ts';
import { rootOf } from '../model/contents.ts';
import { valueOf } from '../model/fact.ts';

import { identitiesOf, userName } from '../model/identity.ts';
import { loggedFaultOf } from '../model/logged-fault.ts';
import { isReadOnlyMount } from '../model/mode.ts';
import type { Mount } from '../model/pod.ts';
import { isApiVolume } from '../model/volume.ts';
import { denialAdvice, denialNotes } from './denial.ts';
import { defineRule, need, type Draft } from './rule.ts';
import { hostPathOf } from './phrases.ts';

export const accessDenied = defineRule({
  id: 'access-denied',
  group: 'Access',
  summary: "Owner and mode stop the container's user from reading or writing a mount.",
  severity:
    'cannot read: error for a Secret or a ConfigMap, or if the container is failing, else warning; cannot write: warning if writing was meant, else info',
  symptoms: [
    '`Permission denied` on a mounted Secret, host path or claim',
    'fsGroup has no effect on a hostPath or an NFS volume',
  ],
  cause:
    'The files of a Secret belong to root, and a directory that the kubelet creates is root:root 0755. ' +
    "fsGroup changes that for ConfigMap-like volumes, emptyDirs and most block storage, but never for hostPath or NFS, and for CSI only as the driver's policy allows. " +
    'Root without CAP_DAC_OVERRIDE is checked like any user. Writing counts as meant for a claim, an `…OrCreate` type, a pod with an fsGroup, or `readOnly: false`.',
  fix: "Set an fsGroup where it applies. Elsewhere change the owner or mode on the storage, or add the owning group to the pod's `supplementalGroups`.",
  mount(mount) {
    const { container, volume, spec } = mount;
    if (volume.type === 'image') return undefined;
    const read = readPermissionOf(mount);
    const fault = loggedFaultOf(container);
    const refused = fault?.attempt === 'read' && fault.trace.mount === mount ? fault : undefined;
    // Where the user is not known, the log settles it for files that root owns.
    if (refused?.permission?.verdict === 'no' || (refused && isApiVolume(volume)))
      return unreadable(mount, refused.permission, refused.logged.line);
    if (read.verdict === 'no') return unreadable(mount, read);

    const stat = valueOf(rootOf(mount))?.stat;
    const write =
      isReadOnlyMount(mount) || isApiVolume(volume) || stat?.kind === 'socket' ? undefined : writePermissionOf(mount);
    if (write?.verdict === 'no') {
      return {
        severity: isWritingMeant(mount) ? 'warning' : 'info',
        message: `container "${container.name}" cannot write to ${spec.mountPath}`,
        actual: `not writable by ${userName(write.identity)}`,
        notes: denialNotes(mount, write),
        ...denialAdvice(mount, write, 'write'),
      };
    }
    const gap = [read, write].find((permission) => permission?.verdict === 'unknown' && permission.gap);
    const overrides = identitiesOf(container).every(
      ({ uid, capabilities }) => uid === 0 && capabilities.includes('DAC_OVERRIDE'),
    );
    const succeeded = container.state.phase === 'ended' && !container.state.trouble;
    if (gap?.verdict === 'unknown' && gap.gap && !overrides && !succeeded)
      need(
        gap.gap,
        volume.host && gap.gap === mount.pod.observation ? hostPathOf(mount) : `access to ${spec.mountPath}`,
      );
    return undefined;
  },
});

function unreadable(mount: Mount, permission: Permission | undefined, logLine?: string): Draft {
  const { container, volume, spec } = mount;
  const denial = permission?.verdict === 'no' ? permission : undefined;
  const failing = container.state.trouble !== undefined;
  const holdsConfiguration = isApiVolume(volume) && volume.type !== 'downwardAPI';
  return {
    // A first process often reads keys and configuration on behalf of its workers.
    severity: failing ? 'error' : denial?.firstProcessMay ? 'info' : holdsConfiguration ? 'error' : 'warning',
    message: `container "${container.name}" cannot ${denial?.item.stat.kind === 'socket' ? 'connect to' : 'read'} ${spec.mountPath}`,
    actual: `not readable by ${userName(denial?.identity ?? identitiesOf(container)[0])}`,
    notes: [...denialNotes(mount, denial), logLine && `its log says: ${logLine}`],
    ...denialAdvice(mount, denial, 'read'),
  };
}
