import type { V1ServiceAccount } from '@kubernetes/client-node';
import { apiObject } from '../object.ts';

export const serviceAccounts = apiObject({
  kind: 'ServiceAccount',
  apiVersion: 'v1',
  resource: 'serviceaccounts',
  namespaced: true,
  read: 'get',
  why: 'Whether a pod will get a token',
  keep: (account: V1ServiceAccount) => ({ automount: account.automountServiceAccountToken }),
});
