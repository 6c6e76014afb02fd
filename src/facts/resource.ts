import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import { isDebugPod } from '../declared/intake.ts';
import { apiPath, isApiError, type ApiClient } from '../kube/client.ts';
import type { Key } from './kind.ts';

/** Where the API keeps a kind of object. */
export interface Resource {
  readonly kind: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespaced: boolean;
  /** Set where older servers have it only as v1beta1. */
  readonly onceBeta?: boolean;
}

/** Reads a kind's collection or one object of it, in the API version that the server has. */
export async function readResource<T>(
  { apiVersion, resource, onceBeta }: Resource,
  namespace: string | undefined,
  name: string | undefined,
  read: (path: string) => Promise<T>,
): Promise<T> {
  const pathIn = (version: string): string =>
    apiPath(version, namespace || undefined, resource, ...(name === undefined ? [] : [name]));
  try {
    return await read(pathIn(apiVersion));
  } catch (error) {
    if (!onceBeta || !isApiError(error, 404) || error.status.details?.name) throw error;
    return read(pathIn(`${apiVersion}beta1`));
  }
}

export async function listAll<T>(client: ApiClient, path: string, labelSelector?: string): Promise<T[]> {
  const items: T[] = [];
  await client.list<T>(path, (page) => items.push(...page), { query: { labelSelector } });
  return items;
}

/** Our own debug pods are passed over. */
export async function namesAt(client: ApiClient, path: string): Promise<string[]> {
  const names: string[] = [];
  const keep = (page: KubernetesObject[]): number =>
    names.push(...page.filter((item) => !isDebugPod(item as V1Pod)).map(({ metadata }) => metadata?.name ?? ''));
  await client.list(path, keep, { metadataOnly: true });
  return names;
}

export function keyOf({ metadata }: KubernetesObject): Key {
  return { name: metadata?.name ?? '', namespace: metadata?.namespace ?? '' };
}

export function idOf({ namespace, name }: Key): string {
  return `${namespace}/${name}`;
}

export function isPossibleName(name: string): boolean {
  return /^[a-z0-9]/i.test(name) && !/[/%]/.test(name);
}
