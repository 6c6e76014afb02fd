import type { V1CSIDriver } from '@kubernetes/client-node';
import { apiObject } from '../object.ts';

export const csiDrivers = apiObject({
  kind: 'CSIDriver',
  apiVersion: 'storage.k8s.io/v1',
  resource: 'csidrivers',
  namespaced: false,
  onceBeta: true,
  read: 'get',
  why: 'Whether fsGroup applies',
  keep: ({ spec }: V1CSIDriver) => ({ fsGroupPolicy: spec?.fsGroupPolicy }),
});
