import { expect, it } from 'vitest';
import { findingsOf } from '../../rules/support/findings.ts';
import { dead } from '../../rules/support/node.ts';
import { failedMount, node, pod, stuck } from '../../rules/support/objects.ts';
import { probed } from '../../rules/support/recorded.ts';
import { explainManifests } from '../../support/cli.ts';

const AZURE_DISK = { azureDisk: { diskName: 'a', diskURI: '/subscriptions/s/disks/a', kind: 'Managed' } };
const AZURE_FILE = { azureFile: { secretName: 'azure-storage-account-shop-secret', shareName: 'files' } };

it.each([
  [{ cinder: { volumeID: 'a' } }, 21, 'cinder.csi.openstack.org-a'],
  [{ awsElasticBlockStore: { volumeID: 'aws://zone/vol-1' } }, 23, 'ebs.csi.aws.com-vol-1'],
  [{ gcePersistentDisk: { pdName: 'a' } }, 23, 'pd.csi.storage.gke.io-a'],
  [AZURE_DISK, 23, '~subscriptions~s~disks~a'],
  [AZURE_FILE, 24, '#shop#files#data#default'],
  [{ azureFile: { secretName: 'keys', shareName: 'files' } }, 24, '#keys#files#data#default'],
  [{ vsphereVolume: { volumePath: '[store] disks/a.vmdk' } }, 25, 'csi.vsphere.vmware.com-[store] disks~a.vmdk'],
  [{ portworxVolume: { volumeID: 'a' } }, 31, 'pxd.portworx.com-a'],
])('finds %j from 1.%d in %s', async (source, minor, name) => {
  const seenOn = async (version, directory) => {
    const objects = [stuck(pod(source)), node({ version: `v1.${version}.0` })];
    return findingsOf(await probed(objects, { files: { [`/volumes/${directory}`]: dead('stale') } }), 'dead-mount');
  };
  expect(await seenOn(minor, name)).toEqual(['dead-mount error /data']);
  expect(await seenOn(minor - 1, 'data')).toEqual(['dead-mount error /data']);
});

it('ties an event to the volume whose translated name it has', async () => {
  const report = await explainManifests([stuck(pod(AZURE_DISK)), failedMount('no luck', '/subscriptions/s/disks/a')]);
  expect(findingsOf(report)).toEqual(['mount-failed error /data']);
});
