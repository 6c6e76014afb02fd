import { randomBytes } from 'node:crypto';
import { eventually } from '../../lab/eventually.ts';
import type { ClusterRecipe } from '../bench.ts';
import { openEtcd } from './etcd.ts';
import { fleetMoulds, REPLICAS, type FleetMoulds, type Variety } from './fleet-moulds.ts';
import { randomName, type Fillings } from './mould.ts';
import { PLACEHOLDER, type Health } from './runtime-objects.ts';

const NODES = 100;
const NAMESPACES = 50;
const OLD_REPLICA_SETS = 3;
const [LARGE_CONFIG_MAPS, KEYED_WORKLOADS] = [300, 50];

const digits = (value: number, width: number) => String(value).padStart(width, '0');
const namespaceName = (index: number) => `team-${digits(index % NAMESPACES, 3)}`;
const nodeName = (index: number) => `worker-${digits(index % NODES, 3)}`;
const randomDigest = () => randomBytes(32).toString('hex');

/** Many pods on made-up nodes. Nothing runs them, and no controller disturbs them. */
export function fleet(variety: Variety, pods: number): ClusterRecipe {
  return {
    name: `${variety}-${pods}`,
    options: { controllers: ['serviceaccount', 'root-ca-cert-publisher'], scheduler: false },
    async fill(lab) {
      const etcd = await openEtcd(lab);
      const moulds = await fleetMoulds(lab, etcd, variety);
      const names = Array.from({ length: NAMESPACES }, (_, index) => namespaceName(index));
      await lab.apply(
        undefined,
        names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
      );
      const revision = await etcd.putAll(entries(moulds, variety, pods / REPLICAS));
      // The last write was a pod. This is answered once the API server's cache has caught up with it.
      const caughtUp = `/api/v1/namespaces/default/pods?resourceVersion=${revision}`;
      await eventually(() => lab.kubectl(['get', `--raw=${caughtUp}`]), 600_000);
    },
  };
}

function* entries(moulds: FleetMoulds, variety: Variety, workloads: number) {
  for (let index = 0; index < NODES; index++) yield moulds.node.cast(new Map([[PLACEHOLDER.node, nodeName(index)]]));
  for (let index = 0; moulds.large && index < LARGE_CONFIG_MAPS; index++) {
    yield moulds.large.cast(
      new Map([
        [PLACEHOLDER.namespace, namespaceName(index)],
        [PLACEHOLDER.workload, `dash-${digits(index, 5)}`],
      ]),
    );
  }
  for (let index = 0; index < workloads; index++) {
    const fillings: Fillings = new Map([
      [PLACEHOLDER.namespace, namespaceName(index)],
      [PLACEHOLDER.workload, `shop-${digits(index, 5)}`],
      [PLACEHOLDER.revision, randomName(10)],
      [PLACEHOLDER.imageDigest, randomDigest()],
    ]);
    for (const reference of moulds.references) yield reference.cast(new Map(fillings));
    if (variety === 'mixed' && index % 10 === 9) yield* statefulSetEntries(moulds.statefulSet, fillings, index);
    else
      yield* deploymentEntries(
        (index < KEYED_WORKLOADS && moulds.keyed) || moulds.deployment,
        fillings,
        index,
        variety,
      );
  }
}

function* deploymentEntries(moulds: FleetMoulds['deployment'], fillings: Fillings, index: number, variety: Variety) {
  yield moulds.owner.cast(fillings);
  for (let age = 0; variety === 'mixed' && age < OLD_REPLICA_SETS; age++) {
    yield moulds.old.cast(new Map([...fillings, [PLACEHOLDER.revision, randomName(10)]]));
  }
  yield moulds.current.cast(fillings);
  for (let replica = 0; replica < REPLICAS; replica++) {
    const own = podFillings(fillings, index, replica);
    for (const mould of moulds.pods[variety === 'mixed' ? healthOf(index * REPLICAS + replica) : 'running']) {
      yield mould.cast(own);
    }
  }
}

function* statefulSetEntries(moulds: FleetMoulds['statefulSet'], fillings: Fillings, index: number) {
  yield moulds.owner.cast(fillings);
  yield moulds.revision.cast(fillings);
  for (let replica = 0; replica < REPLICAS; replica++) {
    const own = podFillings(fillings, index, replica);
    for (const mould of moulds.replica) yield mould.cast(own);
  }
}

function podFillings(fillings: Fillings, workload: number, replica: number): Fillings {
  return new Map([
    ...fillings,
    [PLACEHOLDER.node, nodeName(workload * REPLICAS + replica)],
    // One letter for each replica, so that no two share a name.
    [PLACEHOLDER.suffix, randomName(4) + 'bcdfghjklm'[replica]],
    [PLACEHOLDER.statefulPod, `${fillings.get(PLACEHOLDER.workload)}-${replica}`],
    ...PLACEHOLDER.containerIds.map((placeholder): [string, string] => [placeholder, randomDigest()]),
  ]);
}

/** One pod in a hundred fails, each in another workload. */
function healthOf(podIndex: number): Health {
  if (podIndex % 100 !== 0) return 'running';
  return podIndex % 200 === 0 ? 'crashing' : 'stuck';
}
