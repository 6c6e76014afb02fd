import { podWith } from './pods.ts';

/** No scheduler has this name, so the pod gets no node and costs the kubelets nothing. */
export const UNSCHEDULED = { schedulerName: 'nobody' };

/** A workload whose pods have the label `app`, and mount an emptyDir at /NAME. */
export function workload(kind: string, name: string, { app = name, spec = {}, podSpec = UNSCHEDULED as object } = {}) {
  const batch = kind === 'Job' || kind === 'CronJob';
  const options = { mount: { mountPath: `/${name}` }, spec: { ...(batch && { restartPolicy: 'Never' }), ...podSpec } };
  const template = { metadata: { labels: { app } }, spec: podWith(name, { emptyDir: {} }, options).spec };
  const [apiVersion, own] = {
    Job: ['batch/v1', { template }],
    CronJob: ['batch/v1', { schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec: { template } } }],
    ReplicationController: ['v1', { template, selector: { app } }],
  }[kind] ?? ['apps/v1', { template, selector: { matchLabels: { app } } }];
  return { apiVersion, kind, metadata: { name }, spec: { ...own, ...spec } };
}

/** One of each built-in kind, named after it in lower case. */
export function workloadOfEachKind() {
  const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job', 'CronJob'];
  return kinds.map((kind) => workload(kind, kind.toLowerCase()));
}
