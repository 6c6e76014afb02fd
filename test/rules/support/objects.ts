/** A minimal valid pod, the states that it can be saved in, and the objects around it. */

export const STARTED = '2024-05-01T10:00:00Z';
export const ROOT_ONLY = { secret: { secretName: 'keys', defaultMode: 0o400 } };
export const CONFIG = { configMap: { name: 'config' } };
export const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };
export const NFS = { nfs: { server: 'nas', path: '/export' } };
export const USER = { runAsUser: 1000, runAsGroup: 1000 };

export const hostPath = (path = '/srv/data', type?: string) => ({ hostPath: { path, type } });

interface Change {
  mount?: object;
  container?: object;
  spec?: object;
  /** The pod's securityContext. */
  security?: object;
  /** Further volumes, each with its mount in the same container. */
  also?: [volume: object, mount: object][];
}

/** Pod "web", whose container "app" mounts the volume "data" at /data. */
export function pod(volume: object, { mount, container, spec, security, also = [] }: Change = {}): any {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web' },
    spec: {
      securityContext: security,
      containers: [
        {
          name: 'app',
          image: 'app:1',
          volumeMounts: [
            { name: 'data', mountPath: '/data', ...mount },
            ...also.map(([, other], index) => ({ name: `other-${index}`, ...other })),
          ],
          ...container,
        },
      ],
      volumes: [{ name: 'data', ...volume }, ...also.map(([other], index) => ({ name: `other-${index}`, ...other }))],
      ...spec,
    },
  };
}

export function named(name: string, base, nodeName = base.spec.nodeName) {
  return { ...base, metadata: { ...base.metadata, name }, spec: { ...base.spec, nodeName } };
}

/** The pod of the DaemonSet "agent" on node-N. */
export function replica(number: number, base) {
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'agent', uid: 'agent', controller: true }];
  return named(`agent-${number}`, { ...base, metadata: { ownerReferences } }, `node-${number}`);
}

export function withStatus(base, phase: string, status: object) {
  const { name } = base.metadata;
  return {
    ...base,
    metadata: { ...base.metadata, uid: `uid-${name}` },
    spec: { ...base.spec, nodeName: base.spec.nodeName ?? 'node-1' },
    status: {
      phase,
      containerStatuses: base.spec.containers.map((container) => ({
        name: container.name,
        containerID: `containerd://${name}-${container.name}`,
        ready: false,
        ...status,
      })),
    },
  };
}

export const running = (base, status = {}) =>
  withStatus(base, 'Running', { ready: true, state: { running: { startedAt: STARTED } }, ...status });

export const crashing = (base, exitCode = 1) =>
  withStatus(base, 'Running', {
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { reason: 'Error', exitCode } },
  });

export const stuck = (base) => withStatus(base, 'Pending', { state: { waiting: { reason: 'ContainerCreating' } } });

export const refused = (base, message: string) =>
  withStatus(base, 'Pending', { state: { waiting: { reason: 'CreateContainerError', message } } });

export const unscheduled = (base, message: string) => ({
  ...base,
  status: { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', message }] },
});

/** An event of the pod "web". */
export function event(reason: string, message: string, minute = 0) {
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `web.${reason}.${minute}` },
    involvedObject: { kind: 'Pod', name: 'web', uid: 'uid-web' },
    reason,
    message,
    lastTimestamp: new Date(Date.parse(STARTED) + minute * 60_000).toISOString(),
  };
}

export const failedMount = (cause: string, volume = 'data') =>
  event('FailedMount', `MountVolume.SetUp failed for volume "${volume}" : ${cause}`);

export function node({ name = 'node-1', version = 'v1.34.3', runtime = 'containerd://2.1.4', status = {} } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name },
    status: {
      nodeInfo: { kubeletVersion: version, containerRuntimeVersion: runtime },
      conditions: [{ type: 'Ready', status: 'True' }],
      ...status,
    },
  };
}

/** The claim "data", and the PersistentVolume "pv" that it is bound to. */
export function bound(spec: object, accessModes = ['ReadWriteOnce']) {
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'data' },
      spec: { accessModes, volumeName: 'pv' },
      status: { phase: 'Bound' },
    },
    { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'pv' }, spec: { accessModes, ...spec } },
  ];
}

export function configMap(keys = ['app.conf'], rest = {}) {
  const data = Object.fromEntries(keys.map((key) => [key, '']));
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'config' }, data, ...rest };
}
