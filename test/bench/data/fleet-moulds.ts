import { eventually } from '../../lab/eventually.ts';
import type { Lab } from '../../lab/lab.ts';
import type { Etcd } from './etcd.ts';
import { makeMould } from './mould.ts';
import {
  controllerRevision,
  node,
  PLACEHOLDER,
  pod,
  replicaSet,
  statefulSet,
  warning,
  type Health,
} from './runtime-objects.ts';
import { claim, configMap, deployment, persistentVolume, podTemplate, secret, withMount } from './workloads.ts';

export const REPLICAS = 10;

/**
 * `plain` is healthy Deployments. `mixed` adds old ReplicaSets, subPaths, claims and failing pods.
 * `heavy` adds SELinux levels, large ConfigMaps that nothing uses, and subPaths in a few workloads.
 */
export type Variety = 'plain' | 'mixed' | 'heavy';

export type FleetMoulds = Awaited<ReturnType<typeof fleetMoulds>>;

/** A mould for each kind of object in a fleet. */
export async function fleetMoulds(lab: Lab, etcd: Etcd, variety: Variety) {
  const { namespace, workload } = PLACEHOLDER;
  await lab.kubectl(['create', 'namespace', namespace]);
  await eventually(() => lab.kubectl(['get', '-n', namespace, 'serviceaccount/default']));
  const mould = (object) => makeMould(lab, etcd, namespace, object);
  const level = variety === 'heavy' ? 's0:c26,c5' : undefined;
  const usual = podTemplate(workload, { subPath: variety === 'mixed', level });

  async function deploymentMoulds(template) {
    const owner = await mould({ ...deployment(workload, template, REPLICAS), status: { replicas: REPLICAS } });
    const current = await mould(replicaSet(owner.reference, template, REPLICAS));
    const old = await mould(replicaSet(owner.reference, podTemplate(workload), 0));
    const failing = async (health: Health) => {
      const failingPod = await mould(pod(current.reference, template, health));
      return [failingPod, await mould(warning(failingPod.reference, health))];
    };
    const running = [await mould(pod(current.reference, template, 'running'))];
    return {
      owner,
      current,
      old,
      pods: { running, crashing: await failing('crashing'), stuck: await failing('stuck') },
    };
  }

  async function statefulSetMoulds(template) {
    const name = `data-${PLACEHOLDER.statefulPod}`;
    const mount = { name: 'data', mountPath: '/data' };
    const owner = await mould(statefulSet(withMount(template, mount), REPLICAS));
    const boundClaim = await mould({ ...claim(name), status: { phase: 'Bound' } });
    const csi = { driver: 'disk.example.com', volumeHandle: name, fsType: 'ext4' };
    const volume = persistentVolume(name, { csi, claimRef: { ...boundClaim.reference, namespace } });
    const withClaim = withMount(template, mount, { persistentVolumeClaim: { claimName: name } });
    return {
      owner,
      revision: await mould(controllerRevision(owner.reference, withMount(template, mount))),
      replica: [
        boundClaim,
        await mould({ ...volume, status: { phase: 'Bound' } }),
        await mould(pod(owner.reference, withClaim, 'running')),
      ],
    };
  }

  return {
    node: await mould(node()),
    references: [await mould(configMap(workload)), await mould(secret(workload))],
    deployment: await deploymentMoulds(usual),
    keyed: variety === 'heavy' ? await deploymentMoulds(podTemplate(workload, { subPath: true, level })) : undefined,
    large:
      variety === 'heavy'
        ? await mould({ ...configMap(workload), data: { dashboard: 'x'.repeat(300_000) } })
        : undefined,
    statefulSet: await statefulSetMoulds(usual),
  };
}
