// oxlint-disable typescript/no-misused-spread -- client-node declares classes, but these values are plain JSON.
/** The volumes whose files the kubelet writes from API objects. */
import type {
  V1ClusterTrustBundleProjection,
  V1DownwardAPIVolumeFile,
  V1KeyToPath,
  V1ObjectFieldSelector,
  V1PodCertificateProjection,
  V1ResourceFieldSelector,
  V1VolumeProjection,
} from '@kubernetes/client-node';
import { isDnsSubdomain, isLabelKey } from '../names.ts';
import { quantityValue } from '../quantity.ts';
import { checkSelector } from './labels.ts';
import type { Scope } from './scope.ts';
import type { SourceChecks } from './storage-sources.ts';

export const FILE_SOURCES: SourceChecks = {
  configMap(scope, source) {
    scope.require(source, 'name');
    checkMode(scope.at('defaultMode'), source.defaultMode);
    checkKeys(scope, source.items);
  },
  secret(scope, source) {
    scope.require(source, 'secretName');
    checkMode(scope.at('defaultMode'), source.defaultMode);
    checkKeys(scope, source.items);
  },
  downwardAPI(scope, source) {
    checkMode(scope.at('defaultMode'), source.defaultMode);
    checkDownwardFiles(scope, source.items);
  },
  projected(scope, source) {
    checkMode(scope.at('defaultMode'), source.defaultMode);
    const paths = new Set<string>();
    for (const [index, projection] of (source.sources ?? []).entries()) {
      checkProjection(scope.at('sources', index), projection, (at, path) => {
        if (path && paths.has(path))
          at.fault(`is "${path}", which an earlier file has`, 'give each file a path of its own');
        if (path) paths.add(path);
      });
    }
  },
};

type ClaimPath = (scope: Scope, path: string | undefined) => void;

function checkMode(scope: Scope, mode: number | undefined): void {
  if (mode === undefined || (mode >= 0 && mode <= 0o777)) return;
  const help = /^[0-7]{3}$/.test(String(mode))
    ? `a number with no leading zero is decimal: write 0${mode} in YAML, or ${parseInt(String(mode), 8)} in JSON`
    : 'use a mode from 0 to 0777; the setuid, setgid and sticky bits cannot be set';
  scope.fault(`is ${mode}, which is outside 0 to 0777 (511)`, help);
}

function checkFilePath(scope: Scope, path: string | undefined): void {
  if (path && /^\.\.[^/]/.test(path)) {
    scope.fault(`is "${path}", but the kubelet keeps names that start with ".." for itself`, 'choose another name');
  } else {
    scope.descendingPath(path);
  }
}

function checkFile(scope: Scope, file: { path: string; mode?: number }, claim?: ClaimPath): void {
  scope.require(file, 'path');
  checkFilePath(scope.at('path'), file.path);
  checkMode(scope.at('mode'), file.mode);
  claim?.(scope.at('path'), file.path);
}

function checkKeys(scope: Scope, items: readonly V1KeyToPath[] = [], claim?: ClaimPath): void {
  for (const [index, item] of items.entries()) {
    scope.at('items', index).require(item, 'key');
    checkFile(scope.at('items', index), item, claim);
  }
}

function checkDownwardFiles(scope: Scope, items: readonly V1DownwardAPIVolumeFile[] = [], claim?: ClaimPath): void {
  for (const [index, item] of items.entries()) {
    const at = scope.at('items', index);
    checkFile(at, item, claim);
    at.atMostOne(item, 'fieldRef', 'resourceFieldRef');
    if (item.fieldRef) checkFieldRef(at.at('fieldRef'), item.fieldRef);
    else if (item.resourceFieldRef) checkResourceRef(at.at('resourceFieldRef'), item.resourceFieldRef);
    else at.fault('does not say what the file holds', 'set fieldRef or resourceFieldRef');
  }
}

const POD_FIELDS = ['name', 'namespace', 'uid', 'labels', 'annotations'].map((field) => `metadata.${field}`);

function checkFieldRef(scope: Scope, selector: V1ObjectFieldSelector): void {
  scope.at('apiVersion').oneOf(selector.apiVersion, ['', 'v1']);
  scope.require(selector, 'fieldPath');
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(selector.fieldPath ?? '') ?? [];
  if (!map) scope.at('fieldPath').oneOf(selector.fieldPath || undefined, POD_FIELDS);
  else if (!isLabelKey(map === 'labels' ? key : key.toLowerCase())) {
    scope.at('fieldPath').fault(`names "${key}", which cannot be a key of ${map}`, `name one of the pod's ${map}`);
  }
}

const RESOURCES = ['limits', 'requests'].flatMap((kind) =>
  ['cpu', 'memory', 'ephemeral-storage'].map((name) => `${kind}.${name}`),
);
const SIZE_UNITS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

function checkResourceRef(scope: Scope, selector: V1ResourceFieldSelector): void {
  const { resource, divisor } = selector;
  scope.require(selector, 'containerName', 'resource');
  if (!resource) return;
  const isHugePages = /^(?:limits|requests)\.hugepages-/.test(resource) && scope.since('1.20');
  if (!isHugePages) scope.at('resource').oneOf(resource, RESOURCES);
  const units = resource.endsWith('.cpu') ? ['1', '1m'] : SIZE_UNITS;
  const size = quantityValue(divisor ?? '0');
  // The API server compares the canonical form, in which 1024Ki is 1Mi but 1024 is not 1Ki.
  const isUnit = units.some((unit) => quantityValue(unit) === size && unit.endsWith('i') === divisor?.endsWith('i'));
  if (size !== 0 && !isUnit) scope.at('divisor').oneOf(divisor, units);
}

function checkProjection(scope: Scope, projection: V1VolumeProjection, claim: ClaimPath): void {
  const known = {
    ...projection,
    ...(!scope.since('1.29') && { clusterTrustBundle: undefined }),
    ...(!scope.since('1.34') && { podCertificate: undefined }),
  };
  scope.atMostOne(
    known,
    'secret',
    'configMap',
    'downwardAPI',
    'serviceAccountToken',
    'clusterTrustBundle',
    'podCertificate',
  );
  for (const key of ['secret', 'configMap'] as const) {
    const source = known[key];
    if (!source) continue;
    scope.at(key).require(source, 'name');
    checkKeys(scope.at(key), source.items, claim);
  }
  checkDownwardFiles(scope.at('downwardAPI'), known.downwardAPI?.items, claim);
  if (known.serviceAccountToken) {
    // A token's path is not compared with the other files'.
    const at = scope.at('serviceAccountToken');
    at.require(known.serviceAccountToken, 'path');
    at.at('expirationSeconds').between(known.serviceAccountToken.expirationSeconds, 600, 2 ** 32);
    if (scope.since('1.30')) checkFilePath(at.at('path'), known.serviceAccountToken.path);
  }
  if (known.clusterTrustBundle) checkTrustBundle(scope.at('clusterTrustBundle'), known.clusterTrustBundle, claim);
  if (known.podCertificate) checkCertificate(scope.at('podCertificate'), known.podCertificate, claim);
}

function checkTrustBundle(scope: Scope, bundle: V1ClusterTrustBundleProjection, claim: ClaimPath): void {
  checkFile(scope, bundle, claim);
  scope.atMostOne(bundle, 'name', 'signerName');
  scope.atMostOne(bundle, 'name', 'labelSelector');
  if (bundle.name === undefined) {
    checkSigner(scope, bundle);
    checkSelector(scope.at('labelSelector'), bundle.labelSelector);
  } else if (!isDnsSubdomain(bundle.name.slice(bundle.name.lastIndexOf(':') + 1))) {
    scope.at('name').fault(`cannot be "${bundle.name}"`, 'name a ClusterTrustBundle');
  }
}

function checkSigner(scope: Scope, source: { signerName?: string }): void {
  scope.require(source, 'signerName');
  const parts = source.signerName ? source.signerName.split('/') : undefined;
  if (parts && !(parts.length === 2 && parts[0]?.includes('.') && parts.every(isDnsSubdomain))) {
    scope
      .at('signerName')
      .fault(`cannot be "${source.signerName}"`, 'write it as a domain and a path, like example.com/signer');
  }
}

function checkCertificate(scope: Scope, certificate: V1PodCertificateProjection, claim: ClaimPath): void {
  checkSigner(scope, certificate);
  scope.require(certificate, 'keyType');
  scope
    .at('keyType')
    .oneOf(certificate.keyType || undefined, ['RSA3072', 'RSA4096', 'ECDSAP256', 'ECDSAP384', 'ECDSAP521', 'ED25519']);
  const days =
    certificate.signerName?.split('/')[0]?.replace(/^.*\.(?=kubernetes\.io$)/, '') === 'kubernetes.io' ? 1 : 91;
  scope.at('maxExpirationSeconds').between(certificate.maxExpirationSeconds, 3600, days * 86_400);
  const keys = (['credentialBundlePath', 'keyPath', 'certificateChainPath'] as const).filter((key) => certificate[key]);
  if (keys.length === 0) scope.fault('writes no file', 'set credentialBundlePath, or keyPath and certificateChainPath');
  for (const key of keys) {
    checkFilePath(scope.at(key), certificate[key]);
    claim(scope.at(key), certificate[key]);
  }
}
