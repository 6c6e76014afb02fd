/** The volumes that lie on the node or on some storage system. */
import type { V1Volume } from '@kubernetes/client-node';
import { isDnsLabel, isDnsSubdomain } from '../names.ts';
import { quantityValue } from '../quantity.ts';
import { checkClaimTemplate } from './claim-template.ts';
import type { Scope } from './scope.ts';

type SourceKey = Exclude<keyof V1Volume, 'name'>;

export type SourceChecks = {
  readonly [K in SourceKey]?: (scope: Scope, source: NonNullable<V1Volume[K]>, volume: V1Volume) => void;
};

const HOST_PATH_TYPES = [
  '',
  'DirectoryOrCreate',
  'Directory',
  'FileOrCreate',
  'File',
  'Socket',
  'CharDevice',
  'BlockDevice',
];
const ISCSI_NAME = /^(?=iqn).*?iqn\.\d{4}-\d\d\.[a-zA-Z\d.-]+:[^,;*&$|\s]+$|^eui.[a-zA-Z\d]{16}$|^naa.[a-zA-Z\d]{32}$/;
const HOST_AND_PORT = /^(?:[^:[\]]*|\[[^[\]]*\]):[^:[\]]*$/;

function checkForm(scope: Scope, value: string | undefined, fits: (value: string) => boolean, help: string): void {
  if (value && !fits(value)) scope.fault(`cannot be "${value}"`, help);
}

function checkSecretRef(scope: Scope, reference: { name?: string } | undefined): void {
  if (reference) scope.require(reference, 'name');
}

export const STORAGE_SOURCES: SourceChecks = {
  emptyDir(scope, { sizeLimit }) {
    checkForm(
      scope.at('sizeLimit'),
      sizeLimit,
      (size) => !(quantityValue(size) < 0),
      'use a size that is not negative',
    );
  },
  hostPath(scope, source) {
    scope.require(source, 'path');
    scope.at('path').noBacksteps(source.path);
    if (scope.since('1.8')) scope.at('type').oneOf(source.type, HOST_PATH_TYPES);
  },
  persistentVolumeClaim: (scope, source) => scope.require(source, 'claimName'),
  ephemeral(scope, source) {
    scope.require(source, 'volumeClaimTemplate');
    if (source.volumeClaimTemplate) checkClaimTemplate(scope.at('volumeClaimTemplate'), source.volumeClaimTemplate);
  },
  image(scope, source) {
    scope.require(source, 'reference');
    scope.at('pullPolicy').oneOf(source.pullPolicy, ['', 'Always', 'IfNotPresent', 'Never']);
  },
  csi(scope, source) {
    scope.require(source, 'driver');
    const isDriverName = (name: string): boolean => name.length <= 63 && isDnsSubdomain(name.toLowerCase());
    checkForm(scope.at('driver'), source.driver, isDriverName, 'name a driver that `kubectl get csidrivers` lists');
    checkSecretRef(scope.at('nodePublishSecretRef'), source.nodePublishSecretRef);
    checkForm(
      scope.at('nodePublishSecretRef', 'name'),
      source.nodePublishSecretRef?.name,
      isDnsSubdomain,
      'name a Secret',
    );
  },
  nfs(scope, source) {
    scope.require(source, 'server', 'path');
    checkForm(scope.at('path'), source.path, (path) => path.startsWith('/'), 'write an absolute path');
  },
  gitRepo(scope, source) {
    scope.require(source, 'repository');
    scope.at('directory').descendingPath(source.directory);
  },
  iscsi(scope, source, { name }) {
    scope.require(source, 'targetPortal', 'iqn');
    scope.at('lun').between(source.lun, 0, 255);
    if (source.chapAuthDiscovery || source.chapAuthSession) scope.require(source, 'secretRef');
    for (const key of ['iqn', 'initiatorName'] as const) {
      checkForm(
        scope.at(key),
        source[key],
        (text) => ISCSI_NAME.test(text),
        'write it like iqn.2001-04.com.example:disk',
      );
    }
    if (source.initiatorName === undefined) return;
    scope.require(source, 'initiatorName');
    if (`${name ?? ''}:${source.targetPortal ?? ''}`.length > 64) {
      scope
        .at('targetPortal')
        .fault("and the volume's name are longer than 63 characters together", 'shorten the name');
    }
  },
  fc(scope, source) {
    const [byName, byId] = [source.targetWWNs?.length, source.wwids?.length];
    if (!byName === !byId) scope.fault('needs exactly one of targetWWNs and wwids', 'set one of them');
    if (byName && source.lun === undefined) scope.require(source, 'lun');
    if (byName) scope.at('lun').between(source.lun, 0, 255);
  },
  flexVolume(scope, source) {
    scope.require(source, 'driver');
    for (const key of Object.keys(source.options ?? {})) {
      if (!/^(?:[^/]*\.)?(?:kubernetes|k8s)\.io(?:\/|$)/i.test(key)) continue;
      scope.at('options').fault(`has "${key}", whose prefix is reserved`, 'rename the option');
    }
  },
  flocker(scope, { datasetName, datasetUUID }) {
    if (!datasetName === !datasetUUID)
      scope.fault('needs exactly one of datasetName and datasetUUID', 'set one of them');
    checkForm(scope.at('datasetName'), datasetName, (name) => !name.includes('/'), 'write it without "/"');
  },
  awsElasticBlockStore(scope, source) {
    scope.require(source, 'volumeID');
    scope.at('partition').between(source.partition, 0, 255);
  },
  gcePersistentDisk(scope, source) {
    scope.require(source, 'pdName');
    scope.at('partition').between(source.partition, 0, 255);
  },
  azureDisk(scope, source) {
    scope.require(source, 'diskName', 'diskURI');
    scope.at('cachingMode').oneOf(source.cachingMode, ['None', 'ReadOnly', 'ReadWrite']);
    scope.at('kind').oneOf(source.kind, ['Shared', 'Dedicated', 'Managed']);
    const prefix = source.kind === 'Managed' ? '/subscriptions/' : 'https://';
    const help = `for a disk of kind ${source.kind ?? 'Shared'}, start it with ${prefix}`;
    checkForm(scope.at('diskURI'), source.diskURI, (uri) => uri.startsWith(prefix), help);
  },
  cinder(scope, source) {
    scope.require(source, 'volumeID');
    checkSecretRef(scope.at('secretRef'), source.secretRef);
  },
  quobyte(scope, source) {
    scope.require(source, 'registry', 'volume');
    const isRegistry = (text: string): boolean => text.split(',').every((pair) => HOST_AND_PORT.test(pair));
    checkForm(scope.at('registry'), source.registry, isRegistry, 'write HOST:PORT, with commas between several');
    checkForm(scope.at('tenant'), source.tenant, (tenant) => tenant.length <= 64, 'use at most 64 characters');
  },
  storageos(scope, source) {
    scope.require(source, 'volumeName');
    for (const key of ['volumeName', 'volumeNamespace'] as const) {
      checkForm(scope.at(key), source[key], isDnsLabel, 'use lower-case letters, digits and "-"');
    }
    checkSecretRef(scope.at('secretRef'), source.secretRef);
  },
  azureFile: (scope, source) => scope.require(source, 'secretName', 'shareName'),
  cephfs: (scope, source) => scope.require(source, 'monitors'),
  glusterfs: (scope, source) => scope.require(source, 'endpoints', 'path'),
  photonPersistentDisk: (scope, source) => scope.require(source, 'pdID'),
  portworxVolume: (scope, source) => scope.require(source, 'volumeID'),
  rbd: (scope, source) => scope.require(source, 'monitors', 'image'),
  scaleIO: (scope, source) => scope.require(source, 'gateway', 'system', 'volumeName'),
  vsphereVolume: (scope, source) => scope.require(source, 'volumePath'),
};
