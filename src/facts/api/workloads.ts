import type { V1ControllerRevision } from '@kubernetes/client-node';
import { cutSpec, type CutSpec } from '../../declared/spec.ts';
import { podTemplateOf, workloadInfo, type WorkloadInfo, type WorkloadObject } from '../../declared/workload-info.ts';
import { WORKLOAD_KIND_NAMES, WORKLOAD_KINDS, type WorkloadKind } from '../../declared/workload-kinds.ts';
import { apiObject, type ObjectKind } from '../object.ts';

function define(kind: WorkloadKind): ObjectKind<WorkloadObject, WorkloadInfo> {
  return apiObject({
    ...WORKLOAD_KINDS[kind],
    kind,
    namespaced: true,
    onceBeta: kind === 'CronJob',
    read: 'get',
    verbs: ['get', 'list'],
    why: 'What pods are made from',
    keep: (workload: WorkloadObject) => workloadInfo(kind, workload),
  });
}

export const workloads = Object.fromEntries(WORKLOAD_KIND_NAMES.map((kind) => [kind, define(kind)])) as Record<
  WorkloadKind,
  ReturnType<typeof define>
>;

export const controllerRevisions = apiObject({
  kind: 'ControllerRevision',
  apiVersion: 'apps/v1',
  resource: 'controllerrevisions',
  namespaced: true,
  read: 'get',
  why: "The template that a DaemonSet's or a StatefulSet's pod was made from",
  keep(revision: V1ControllerRevision): { template?: CutSpec } {
    const spec = podTemplateOf(revision.data ?? {})?.spec;
    return { template: Array.isArray(spec?.containers) ? cutSpec(spec) : undefined };
  },
});
