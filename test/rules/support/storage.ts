/** Claims, volumes, classes and the other objects between a pod and its storage. */
import { CLAIM, named, node, pod, STARTED, unscheduled } from './objects.ts';

export const DISK = { csi: { driver: 'disk.example.com', volumeHandle: 'a' } };
export const DELETING = { deletionTimestamp: STARTED };
export const WAITING = unscheduled(
  pod(CLAIM),
  '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.',
);

export function claim(spec: object = {}, status: object = { phase: 'Pending' }, metadata: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'data', namespace: 'default', uid: 'uid-data', creationTimestamp: STARTED, ...metadata },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
    status,
  };
}

export function persistentVolume(spec: object = {}, phase = 'Available', metadata: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: 'pv', ...metadata },
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...DISK, ...spec },
    status: { phase },
  };
}

export function storageClass(name: string, rest: object = {}, isDefault = false) {
  const annotations = { 'storageclass.kubernetes.io/is-default-class': String(isDefault) };
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name, annotations },
    provisioner: DISK.csi.driver,
    ...rest,
  };
}

export function claimEvent(reason: string, message: string) {
  const involvedObject = { kind: 'PersistentVolumeClaim', name: 'data', uid: 'uid-data' };
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `data.${reason}` },
    involvedObject,
    reason,
    message,
    lastTimestamp: STARTED,
  };
}

export function csiNode(name: string, driver = DISK.csi.driver, count?: number) {
  const drivers = [{ name: driver, nodeID: name, allocatable: { count } }];
  return { apiVersion: 'storage.k8s.io/v1', kind: 'CSINode', metadata: { name }, spec: { drivers } };
}

export function attachment(nodeName: string, metadata: object = {}) {
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'VolumeAttachment',
    metadata: { name: 'csi-1', ...metadata },
    spec: { attacher: DISK.csi.driver, nodeName, source: { persistentVolumeName: 'pv' } },
    status: { attached: true },
  };
}

export function inZone(name: string, zone: string, spec: object = {}) {
  const labels = { 'kubernetes.io/hostname': name, 'topology.kubernetes.io/zone': zone };
  return { ...node({ name }), metadata: { name, labels }, spec };
}

/** The Deployment "web", with the template of this pod. */
export function deployment(base, spec: object = {}) {
  const labels = { app: 'web' };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: base.spec }, ...spec },
  };
}

/** A pod of one revision of that Deployment. */
export function podOf(revision: string, base, name = `web-${revision}-a`) {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `web-${revision}`, uid: revision, controller: true },
  ];
  return named(name, { ...base, metadata: { ownerReferences, labels: { app: 'web', 'pod-template-hash': revision } } });
}

export function replicaSet(revision: string, base) {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: 'uid-web', controller: true },
  ];
  return {
    ...deployment(base),
    kind: 'ReplicaSet',
    metadata: { name: `web-${revision}`, uid: revision, ownerReferences },
  };
}
