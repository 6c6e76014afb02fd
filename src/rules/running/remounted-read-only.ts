import type { KernelMount } from '../../linux/observation.ts';
import { isKernelPath, isWithin } from '../../linux/paths.ts';
import { derivedModeOf, readOnlyRequestOf } from '../../model/access/mode.ts';
import { hasReadOnlyFileSystem, kernelMountOf, nodeMountOf } from '../../model/node/observed.ts';
import type { Mount } from '../../model/pod/pod.ts';
import { isExternal } from '../../model/pod/volume.ts';
import { valueOf } from '../../shared/fact.ts';
import { defineRule, need } from '../rule.ts';
import { runningMount } from '../support/phrases.ts';
import { isAtStake } from '../support/stakes.ts';

const READ_ONLY_FORMATS = /^(squashfs|erofs|iso9660|cramfs|romfs|udf|composefs|fuse\.(squashfuse|snapfuse))$/;
const OPERATING_SYSTEM = ['/usr', '/lib', '/bin', '/sbin', '/boot', '/sysroot', '/nix/store'];

export const remountedReadOnly = defineRule({
  id: 'remounted-read-only',
  group: 'The running system',
  summary: 'The file system under a writable mount has turned read-only.',
  severity: 'error',
  symptoms: [
    '`Read-only file system` on a volume that used to be writable',
    '`Remounting filesystem read-only` in the kernel log',
  ],
  cause:
    "After a disk error or a lost connection the kernel makes the file system read-only, while the mount itself still says rw. The node's own OS image, squashfs and erofs are read-only by design and are not reported.",
  fix: "Read the node's kernel log, repair the storage, and then restart the pod.",
  absorbs: ['forced-read-only', 'write-failed', 'access-denied'],
  mount(mount) {
    const { pod, volume, spec } = mount;
    if (pod.shape.planned || valueOf(derivedModeOf(mount))?.cause) return undefined;
    const seen = kernelMountOf(mount);
    const kernel =
      (isExternal(volume) ? need(seen, runningMount(mount), isAtStake(mount)) : valueOf(seen)) ?? nodeMountOf(mount);
    if (!kernel || !hasReadOnlyFileSystem(kernel) || isByDesign(mount, kernel)) return undefined;
    const emergency = kernel.superOptions.includes('emergency_ro');
    return {
      severity: 'error',
      message: `the file system at ${spec.mountPath} has turned read-only`,
      actual: 'file system is ro',
      notes: [
        `the ${kernel.fileSystem} file system on ${kernel.source} says ${emergency ? 'emergency_ro' : 'ro'}, which the kernel sets after a disk error`,
      ],
      onNode: 'dmesg | tail -50',
      help: 'repair the storage, then restart the pod',
    };
  },
});

function isByDesign(mount: Mount, kernel: KernelMount): boolean {
  if (kernel.superOptions.includes('emergency_ro')) return false;
  const request = readOnlyRequestOf(mount);
  const requested = request && (request.kind === 'option' || mount.volume.sourceType === 'csi');
  if (requested || READ_ONLY_FORMATS.test(kernel.fileSystem) || mount.volume.type === 'csi') return true;
  const path = mount.volume.host?.path;
  if (path === undefined) return false;
  if (isKernelPath(path)) return true;
  const isSystem = (point: string): boolean => point === '/' || OPERATING_SYSTEM.some((tree) => isWithin(point, tree));
  // An image is mounted ro, while a failed root disk keeps rw on its mount.
  const node = nodeMountOf(mount);
  return node ? isSystem(node.mountPoint) && node.options.includes('ro') : isSystem(path);
}
