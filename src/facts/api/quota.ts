import type { V1ResourceQuota } from '@kubernetes/client-node';
import { quantityValue } from '../../declared/quantity.ts';
import { apiObject } from '../object.ts';

export const quotas = apiObject({
  kind: 'ResourceQuota',
  apiVersion: 'v1',
  resource: 'resourcequotas',
  namespaced: true,
  read: 'list',
  verbs: ['list'],
  why: 'Why a claim could not be created',
  keep: ({ metadata, status }: V1ResourceQuota) => ({
    name: metadata?.name ?? '',
    /** Its limits on storage that are used up, as `NAME=AMOUNT`. */
    usedUp: Object.entries(status?.hard ?? {})
      .filter(([name]) => /(persistentvolumeclaims|requests\.storage)$/.test(name))
      .filter(([name, hard]) => quantityValue(String(status?.used?.[name] ?? 0)) >= quantityValue(String(hard)))
      .map(([name, hard]) => `${name}=${hard}`),
  }),
});
