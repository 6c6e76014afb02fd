import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { alarmsOf } from '../../support/report.ts';
import { bound, CLAIM, hostPath, NFS, node, pod, refused, running } from '../support/objects.ts';

const isolated = (volume, spec = {}) => pod(volume, { spec: { hostUsers: false, ...spec } });
const runc = (source: string) =>
  `OCI runtime create failed: runc create failed: unable to start container process: error during container init: failed to fulfil mount request: failed to set MOUNT_ATTR_IDMAP on ${source}: invalid argument (maybe the filesystem used doesn't support idmap mounts on this kernel?): unknown`;
const CRUN =
  "container create failed: mount_setattr `/data` (maybe the file system used doesn't support idmap mounts on this kernel?): Invalid argument";

it.each([
  ['a host path', hostPath('/srv/fuse'), runc('/srv/fuse')],
  ['a claim', CLAIM, runc('/var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pv/mount')],
  ['an inline volume', NFS, runc('/var/lib/kubelet/pods/1/volumes/kubernetes.io~nfs/data')],
  ['crun', CLAIM, CRUN],
])("reads the runtime's refusal: %s", async (_, volume, message) => {
  const objects = [refused(isolated(volume), message), node(), ...bound({ csi: { driver: 'fuse.example' } })];
  expect(alarmsOf(await explainManifests(objects))).toEqual(['unmappable-volume error /data']);
});

it.each([
  ['NFS', isolated(NFS), [], true],
  ['a device', isolated(hostPath('/dev/fuse')), [], true],
  ['shared memory', isolated(hostPath('/dev/shm/a')), [], false],
  ['a sandboxed runtime', isolated(NFS, { runtimeClassName: 'kata' }), [], false],
  ['a server that drops the field', isolated(NFS), ['--kube-version=1.32'], false],
  ['a container that runs', running(isolated(NFS)), [], false],
  ["the node's own users", pod(NFS), [], false],
])('foresees it, or not, for %s', async (_, object, flags, fires) => {
  const alarms = alarmsOf(await explainManifests([object], ...flags));
  expect(alarms.includes('unmappable-volume warning /data')).toBe(fires);
});
