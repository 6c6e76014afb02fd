import type { V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { listOf, nearMisses } from '../../shared/text.ts';
import type { CutContainer, CutSpec } from '../spec.ts';
import type { Scope } from './scope.ts';
import { hasUnknownSource } from './volumes.ts';

export function checkContainer(scope: Scope, container: CutContainer, spec: CutSpec, isEphemeral: boolean): void {
  const volumes = spec.volumes ?? [];
  const paths = new Set<string>();
  for (const [index, mount] of (container.volumeMounts ?? []).entries()) {
    const at = scope.at('volumeMounts', index).about({ volume: mount.name, mountPath: mount.mountPath });
    at.require(mount, 'name', 'mountPath');
    const volume = findVolume(at, mount.name, volumes);
    if (mount.mountPath && paths.has(mount.mountPath)) {
      at.at('mountPath').refuse(
        `container "${container.name}" has two mounts at ${mount.mountPath}`,
        'give each mount a path of its own; a projected volume can join ConfigMaps and Secrets in one directory',
      );
    }
    paths.add(mount.mountPath);
    checkSubPath(at, mount, volume, isEphemeral);
    if (scope.since('1.10')) checkPropagation(at.at('mountPropagation'), mount, container);
    if (scope.since('1.31')) checkRecursiveReadOnly(at.at('recursiveReadOnly'), mount);
  }
  if (scope.since('1.13')) checkDevices(scope, container, spec);
}

function findVolume(scope: Scope, name: string | undefined, volumes: readonly V1Volume[]): V1Volume | undefined {
  if (!name) return undefined;
  const volume = volumes.find((candidate) => candidate.name === name);
  if (volume) return volume;
  const names = volumes.map((candidate) => candidate.name).filter(Boolean);
  const [meant] = nearMisses(name, names);
  const add = `add it to the pod's volumes${names.length > 0 ? `, or use one of them: ${listOf(names)}` : ''}`;
  scope.at('name').lacking.refuse(`the pod has no volume named "${name}"`, meant ? `write "${meant}", or ${add}` : add);
  return undefined;
}

function checkSubPath(scope: Scope, mount: V1VolumeMount, volume: V1Volume | undefined, isEphemeral: boolean): void {
  const keys = (scope.since('1.15') ? (['subPath', 'subPathExpr'] as const) : (['subPath'] as const)).filter(
    (key) => mount[key],
  );
  if (keys.length > 1) scope.at('subPathExpr').fault('is set beside subPath', 'keep one of them');
  for (const key of keys) {
    const at = scope.at(key);
    at.descendingPath(mount[key]);
    if (isEphemeral) at.fault('is not allowed in an ephemeral container', 'mount the whole volume');
    if (volume?.image && scope.since('1.31') && !scope.since('1.33')) {
      at.fault('is not allowed on an image volume before Kubernetes 1.33', 'mount the whole image');
    }
  }
}

function checkPropagation(scope: Scope, { mountPropagation }: V1VolumeMount, container: CutContainer): void {
  scope.oneOf(mountPropagation, [...(scope.since('1.10.3') ? ['None'] : []), 'HostToContainer', 'Bidirectional']);
  if (mountPropagation === 'Bidirectional' && !container.securityContext?.privileged) {
    (container.securityContext?.privileged === false ? scope : scope.lacking).fault(
      'is Bidirectional, which only a privileged container may use',
      'use HostToContainer, unless the container makes mounts that the node must see',
    );
  }
}

function checkRecursiveReadOnly(scope: Scope, { recursiveReadOnly, readOnly, mountPropagation }: V1VolumeMount): void {
  scope.oneOf(recursiveReadOnly, ['Disabled', 'IfPossible', 'Enabled']);
  if (recursiveReadOnly !== 'Enabled' && recursiveReadOnly !== 'IfPossible') return;
  if (!readOnly) scope.fault('is set, but the mount is not declared read-only', 'add `readOnly: true` to the mount');
  if (mountPropagation !== undefined && mountPropagation !== 'None') {
    scope.fault('is set, but the mount has propagation', 'remove either mountPropagation or recursiveReadOnly');
  }
}

function checkDevices(scope: Scope, container: CutContainer, spec: CutSpec): void {
  const { volumeDevices: devices = [], volumeMounts: mounts = [] } = container;
  for (const [index, device] of devices.entries()) {
    const { name, devicePath } = device;
    const at = scope.at('volumeDevices', index).about({ volume: name, mountPath: devicePath });
    const earlier = devices.slice(0, index);
    at.require(device, 'name', 'devicePath');
    at.at('devicePath').noBacksteps(devicePath);
    const volume = findVolume(at, name, spec.volumes ?? []);
    if (volume && !volume.persistentVolumeClaim && !volume.ephemeral && !hasUnknownSource(volume)) {
      at.fault(
        `uses volume "${name}", which is no claim`,
        'use a claim with `volumeMode: Block`, or list it in volumeMounts',
      );
    }
    if (name && [...earlier, ...mounts].some((other) => other.name === name)) {
      at.fault(`uses volume "${name}", which the container already uses`, 'use it once, as a device or as a mount');
    }
    const onMount = mounts.some((mount) => mount.mountPath === devicePath);
    if (devicePath && (onMount || earlier.some((other) => other.devicePath === devicePath))) {
      at.fault('has the path of another device or mount', 'give each a path of its own');
    }
    if (spec.hostUsers === false && scope.since('1.34')) {
      at.fault('is not allowed in a pod with `hostUsers: false`', 'remove the device, or remove hostUsers');
    }
  }
}
