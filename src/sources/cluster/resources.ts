import { apiPath, isApiError } from '../../kube/client.ts';
import { ABSENT, unknown, type Fact } from '../../shared/fact.ts';
import type { ObjectKind } from '../../facts/objects.ts';
import { WORKLOAD_KINDS } from '../../declared/workload-kinds.ts';

const RESOURCES: Readonly<Record<ObjectKind, { readonly apiVersion: string; readonly resource: string }>> = {
  ...WORKLOAD_KINDS,
  Node: { apiVersion: 'v1', resource: 'nodes' },
  PersistentVolumeClaim: { apiVersion: 'v1', resource: 'persistentvolumeclaims' },
  PersistentVolume: { apiVersion: 'v1', resource: 'persistentvolumes' },
  CSIDriver: { apiVersion: 'storage.k8s.io/v1', resource: 'csidrivers' },
  RuntimeClass: { apiVersion: 'node.k8s.io/v1', resource: 'runtimeclasses' },
  ServiceAccount: { apiVersion: 'v1', resource: 'serviceaccounts' },
  ConfigMap: { apiVersion: 'v1', resource: 'configmaps' },
  Secret: { apiVersion: 'v1', resource: 'secrets' },
  ControllerRevision: { apiVersion: 'apps/v1', resource: 'controllerrevisions' },
};

/** Older servers have these only as v1beta1. */
const ONCE_BETA: readonly ObjectKind[] = ['CronJob', 'CSIDriver', 'RuntimeClass'];

export function resourceName(kind: ObjectKind): string {
  return RESOURCES[kind].resource;
}

/** Reads a kind's collection or one object of it, in the API version that the server has. */
export async function readResource<T>(
  kind: ObjectKind,
  namespace: string | undefined,
  name: string | undefined,
  read: (path: string) => Promise<T>,
): Promise<T> {
  const { apiVersion, resource } = RESOURCES[kind];
  const pathIn = (version: string): string =>
    apiPath(version, namespace || undefined, resource, ...(name === undefined ? [] : [name]));
  try {
    return await read(pathIn(apiVersion));
  } catch (error) {
    if (!ONCE_BETA.includes(kind) || !isApiError(error, 404) || error.status.details?.name) throw error;
    return read(pathIn(`${apiVersion}beta1`));
  }
}

/** A server's refusal as a fact. `permission` is what would have been needed, such as "get nodes". */
export function refusalAsFact(error: unknown, permission: string): Fact<never> {
  if (isApiError(error, 404)) return ABSENT;
  if (isApiError(error, 403)) return unknown('forbidden', `it needs permission to ${permission}`);
  if (isApiError(error)) return unknown('unsupported', `the server failed to ${permission}: ${error.message}`);
  throw error;
}
