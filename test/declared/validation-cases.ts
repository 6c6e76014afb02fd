export const specWith = ({ volumes = [{ name: 'data', emptyDir: {} }], container = {}, ...rest }) => ({
  volumes,
  containers: [{ name: 'app', image: 'busybox:1.37', ...container }],
  ...rest,
});

const source = (fields) => specWith({ volumes: [{ name: 'data', ...fields }] });
const mount = (fields, container = {}) =>
  specWith({ container: { volumeMounts: [{ name: 'data', mountPath: '/data', ...fields }], ...container } });
const projected = (...sources) => source({ projected: { sources } });
const downward = (item) => source({ downwardAPI: { items: [{ path: 'a', ...item }] } });
const resource = (name, divisor?) => downward({ resourceFieldRef: { containerName: 'app', resource: name, divisor } });
const keys = (...paths) => ({ name: 'a', items: paths.map((path) => ({ key: 'k', path })) });
const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const claim = (spec, metadata?) =>
  source({ ephemeral: { volumeClaimTemplate: { metadata, spec: { ...claimSpec, ...spec } } } });
const devices = (volumeDevices, volumeMounts = [], rest = {}) =>
  specWith({
    volumes: [
      ...['block', 'other'].map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
      { name: 'data', emptyDir: {} },
    ],
    container: { volumeDevices: volumeDevices.map(([name, devicePath]) => ({ name, devicePath })), volumeMounts },
    ...rest,
  });
const certificate = { signerName: 'example.com/a', keyType: 'ED25519', keyPath: 'key' };

/** A valid value of every volume source, with each field that validation reads. */
export const SOURCES = {
  emptyDir: { sizeLimit: '1Gi' },
  hostPath: { path: '/a', type: 'File' },
  persistentVolumeClaim: { claimName: 'a' },
  configMap: { name: 'a', defaultMode: 0o644, items: [{ key: 'k', path: 'p', mode: 0o400 }] },
  secret: { secretName: 'a', defaultMode: 0o644, items: [{ key: 'k', path: 'p', mode: 0o400 }] },
  downwardAPI: {
    items: [
      { path: 'p', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } },
      { path: 'q', resourceFieldRef: { containerName: 'app', resource: 'limits.cpu' } },
    ],
  },
  projected: {
    defaultMode: 0o400,
    sources: [
      { configMap: keys('a') },
      { secret: keys('b') },
      { serviceAccountToken: { path: 'c', expirationSeconds: 600 } },
      { clusterTrustBundle: { signerName: 'example.com/a', path: 'd' } },
      { podCertificate: { ...certificate, maxExpirationSeconds: 3600 } },
    ],
  },
  ephemeral: { volumeClaimTemplate: { spec: { ...claimSpec, volumeMode: 'Block', storageClassName: 'a' } } },
  image: { reference: 'busybox', pullPolicy: 'Never' },
  csi: { driver: 'Driver.example.com', nodePublishSecretRef: { name: 'a' } },
  nfs: { server: 'a', path: '/a' },
  gitRepo: { repository: 'a', directory: '.' },
  iscsi: {
    targetPortal: 'a',
    iqn: 'iqn.2001-04.com.example:a',
    initiatorName: 'eui.0123456789abcdef',
    lun: 0,
    chapAuthSession: true,
    secretRef: { name: 'a' },
  },
  fc: { targetWWNs: ['a'], lun: 0 },
  flexVolume: { driver: 'a/b', options: { a: 'b' } },
  flocker: { datasetName: 'a' },
  awsElasticBlockStore: { volumeID: 'a', partition: 1 },
  gcePersistentDisk: { pdName: 'a', partition: 1 },
  azureDisk: { diskName: 'a', diskURI: '/subscriptions/a', kind: 'Managed', cachingMode: 'None' },
  azureFile: { secretName: 'a', shareName: 'a' },
  cinder: { volumeID: 'a', secretRef: { name: 'a' } },
  quobyte: { registry: 'a:1,[::1]:2', volume: 'a', tenant: 'a' },
  storageos: { volumeName: 'a', volumeNamespace: 'a', secretRef: { name: 'a' } },
  cephfs: { monitors: ['a'] },
  glusterfs: { endpoints: 'a', path: 'a' },
  photonPersistentDisk: { pdID: 'a' },
  portworxVolume: { volumeID: 'a' },
  rbd: { monitors: ['a'], image: 'a' },
  scaleIO: { gateway: 'a', system: 'a', volumeName: 'a' },
  vsphereVolume: { volumePath: 'a' },
};

export const VALID = [
  ...Object.entries(SOURCES).map(([key, value]) => [`a ${key} volume`, source({ [key]: value })]),
  ['a volume with no source', source({})],
  ['an unknown source', source({ hologram: {} })],
  ['an unknown source beside a known one', source({ hologram: {}, emptyDir: {} })],
  ['a Windows host path', source({ hostPath: { path: 'C:\\var\\..\\lib', type: '' } })],
  ['a named pipe', source({ hostPath: { path: '\\\\.\\pipe\\csi' } })],
  ['a Windows mount', mount({ mountPath: 'C:\\data', subPath: 'C:\\a\\..\\b' })],
  ['a relative mount path', mount({ mountPath: 'data/../a' })],
  [
    'paths that differ by a slash',
    specWith({ container: { volumeMounts: ['/a', '/a/'].map((mountPath) => ({ name: 'data', mountPath })) } }),
  ],
  ['a subPath that starts with dots', mount({ subPath: '..data/a' })],
  [
    'propagation in a privileged container',
    mount({ mountPropagation: 'Bidirectional' }, { securityContext: { privileged: true } }),
  ],
  ['a recursive read-only mount', mount({ readOnly: true, recursiveReadOnly: 'Enabled', mountPropagation: 'None' })],
  ['a decimal mode in range', source({ secret: { secretName: 'a', defaultMode: 400 } })],
  ['one path twice in a ConfigMap', source({ configMap: keys('a', 'a') })],
  ["a token on another file's path", projected({ configMap: keys('a') }, { serviceAccountToken: { path: 'a' } })],
  ['an empty projection', projected({})],
  ['one annotation', downward({ fieldRef: { fieldPath: "metadata.annotations['Example.com/a']" } })],
  ['a divisor that is a unit in its canonical form', resource('limits.memory', '1024Ki')],
  ['huge pages', resource('requests.hugepages-2Mi', '0')],
  ['a block device', devices([['block', '/dev/a']])],
];

/** The spec, the field that is blamed, and words of the message or the help. */
export const INVALID = [
  [mount({ name: 'dat' }), 'containers.0.volumeMounts.0.name', 'the pod has no volume named "dat"'],
  [mount({ name: 'date' }), 'containers.0.volumeMounts.0.name', 'write "data"'],
  [mount({ name: undefined }), 'containers.0.volumeMounts.0.name', 'missing'],
  [
    mount({ mountPath: '' }),
    'containers.0.volumeMounts.0.mountPath',
    'mountPath of a mount in container "app" is missing',
  ],
  [
    specWith({
      initContainers: [
        { name: 'init', image: 'a', volumeMounts: [0, 1].map(() => ({ name: 'data', mountPath: '/a' })) },
      ],
    }),
    'initContainers.0.volumeMounts.1.mountPath',
    'container "init" has two mounts at /a',
  ],
  [mount({ subPath: '/a' }), 'containers.0.volumeMounts.0.subPath', 'relative'],
  [mount({ subPathExpr: 'a/../b' }), 'containers.0.volumeMounts.0.subPathExpr', '".."'],
  [mount({ subPath: 'a', subPathExpr: 'b' }), 'containers.0.volumeMounts.0.subPathExpr', 'beside subPath'],
  [
    mount({ mountPropagation: 'hostToContainer' }),
    'containers.0.volumeMounts.0.mountPropagation',
    'write HostToContainer',
  ],
  [mount({ mountPropagation: '' }), 'containers.0.volumeMounts.0.mountPropagation', 'use one of'],
  [mount({ mountPropagation: 'Bidirectional' }), 'containers.0.volumeMounts.0.mountPropagation', 'privileged'],
  [mount({ recursiveReadOnly: 'IfPossible' }), 'containers.0.volumeMounts.0.recursiveReadOnly', 'readOnly: true'],
  [mount({ recursiveReadOnly: 'true' }), 'containers.0.volumeMounts.0.recursiveReadOnly', 'Enabled'],
  [
    mount({ readOnly: true, recursiveReadOnly: 'Enabled', mountPropagation: 'HostToContainer' }),
    'containers.0.volumeMounts.0.recursiveReadOnly',
    'propagation',
  ],
  [source({ name: 'app.conf' }), 'volumes.0.name', 'cannot be the name of a volume'],
  [source({ name: 'a'.repeat(64) }), 'volumes.0.name', '63'],
  [source({ name: undefined }), 'volumes.0.name', 'name of a volume is missing'],
  [specWith({ volumes: [{ name: 'a' }, { name: 'a' }] }), 'volumes.1.name', 'two volumes named "a"'],
  [source({ emptyDir: {}, hostPath: { path: '/a' } }), 'volumes.0', 'volume "data" has both emptyDir and hostPath'],
  [source({ emptyDir: { sizeLimit: '-1Mi' } }), 'volumes.0.emptyDir.sizeLimit', 'negative'],
  [source({ hostPath: {} }), 'volumes.0.hostPath.path', 'hostPath.path of volume "data" is missing'],
  [source({ hostPath: { path: '/a/..' } }), 'volumes.0.hostPath.path', '".."'],
  [source({ hostPath: { path: '/a', type: 'directory' } }), 'volumes.0.hostPath.type', 'write Directory'],
  [source({ secret: { name: 'a' } }), 'volumes.0.secret.secretName', 'set secretName'],
  [
    source({ configMap: { name: 'a', defaultMode: 644 } }),
    'volumes.0.configMap.defaultMode',
    'write 0644 in YAML, or 420 in JSON',
  ],
  [source({ configMap: { name: 'a', defaultMode: 0o4755 } }), 'volumes.0.configMap.defaultMode', 'setuid'],
  [source({ configMap: { name: 'a', defaultMode: 0o1000 } }), 'volumes.0.configMap.defaultMode', 'outside 0 to 0777'],
  [source({ configMap: keys('..a') }), 'volumes.0.configMap.items.0.path', 'for itself'],
  [source({ configMap: keys('a', '/b') }), 'volumes.0.configMap.items.1.path', 'relative'],
  [source({ nfs: { server: 'a', path: 'a' } }), 'volumes.0.nfs.path', 'absolute'],
  [source({ flexVolume: { driver: 'a', options: { 'a.K8s.io/b': '' } } }), 'volumes.0.flexVolume.options', 'reserved'],
  [
    projected({ configMap: keys('a') }, { secret: keys('a') }),
    'volumes.0.projected.sources.1.secret.items.0.path',
    'earlier file',
  ],
  [projected({ configMap: keys(), secret: keys() }), 'volumes.0.projected.sources.0', 'both'],
  [
    projected({ serviceAccountToken: { path: 'a', expirationSeconds: 599 } }),
    'volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds',
    'from 600',
  ],
  [
    projected({ serviceAccountToken: { path: '../a' } }),
    'volumes.0.projected.sources.0.serviceAccountToken.path',
    '".."',
  ],
  [
    projected({ clusterTrustBundle: { name: 'a', labelSelector: {}, path: 'a' } }),
    'volumes.0.projected.sources.0.clusterTrustBundle',
    'both',
  ],
  [
    projected({ podCertificate: { ...certificate, signerName: 'a.kubernetes.io/a', maxExpirationSeconds: 86_401 } }),
    'volumes.0.projected.sources.0.podCertificate.maxExpirationSeconds',
    'to 86400',
  ],
  [downward({}), 'volumes.0.downwardAPI.items.0', 'set fieldRef'],
  [
    downward({ fieldRef: { fieldPath: 'spec.nodeName' } }),
    'volumes.0.downwardAPI.items.0.fieldRef.fieldPath',
    'metadata.name',
  ],
  [
    downward({ fieldRef: { fieldPath: "metadata.labels['a b']" } }),
    'volumes.0.downwardAPI.items.0.fieldRef.fieldPath',
    'key of labels',
  ],
  [resource('limits.cpu', '1Mi'), 'volumes.0.downwardAPI.items.0.resourceFieldRef.divisor', '1m'],
  [resource('limits.memory', '1024'), 'volumes.0.downwardAPI.items.0.resourceFieldRef.divisor', '1Ki'],
  [claim({ resources: {} }), 'volumes.0.ephemeral.volumeClaimTemplate.spec.resources.requests.storage', '1Gi'],
  [
    claim({ accessModes: ['ReadWriteOncePod', 'ReadOnlyMany'] }),
    'volumes.0.ephemeral.volumeClaimTemplate.spec.accessModes',
    'beside',
  ],
  [
    claim({ dataSource: { kind: 'VolumeSnapshot', name: 'a' } }),
    'volumes.0.ephemeral.volumeClaimTemplate.spec.dataSource.apiGroup',
    'missing',
  ],
  [
    claim({ selector: { matchExpressions: [{ key: 'a', operator: 'In' }] } }),
    'volumes.0.ephemeral.volumeClaimTemplate.spec.selector.matchExpressions.0.values',
    'missing',
  ],
  [claim({}, { name: 'a' }), 'volumes.0.ephemeral.volumeClaimTemplate.metadata.name', 'cannot be set'],
  [claim({}, { labels: { a: 'b c' } }), 'volumes.0.ephemeral.volumeClaimTemplate.metadata.labels', '"b c"'],
  [devices([['data', '/dev/a']]), 'containers.0.volumeDevices.0', 'no claim'],
  [devices([['absent', '/dev/a']]), 'containers.0.volumeDevices.0.name', 'no volume'],
  [devices([['block', '/dev/../a']]), 'containers.0.volumeDevices.0.devicePath', '".."'],
  [
    devices([
      ['block', '/a'],
      ['other', '/a'],
    ]),
    'containers.0.volumeDevices.1',
    'path of another',
  ],
  [devices([['block', '/a']], [{ name: 'data', mountPath: '/a' }]), 'containers.0.volumeDevices.0', 'path of another'],
  [devices([['block', '/a']], [{ name: 'block', mountPath: '/b' }]), 'containers.0.volumeDevices.0', 'already uses'],
  [devices([['block', '/a']], [], { hostUsers: false }), 'containers.0.volumeDevices.0', 'hostUsers'],
];

export const IMAGE_SUB_PATH = { ...mount({ subPath: 'a' }), volumes: [{ name: 'data', image: SOURCES.image }] };
