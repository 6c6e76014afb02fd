import { Intake, type Kept } from '../../declared/intake.ts';
import { controllerOf } from '../../declared/metadata.ts';
import type { Scope, Selection } from '../../declared/selection.ts';
import { matchesSelector, selectorToString } from '../../declared/selector.ts';
import type { Shape, Subject } from '../../declared/subject.ts';
import { podTemplateOf, type WorkloadInfo, type WorkloadObject } from '../../declared/workload-info.ts';
import { deploymentByName, isPartOf, WORKLOAD_KIND_NAMES, type WorkloadKind } from '../../declared/workload-kinds.ts';
import { listPods, namespacePods } from '../../facts/api/pods.ts';
import { claimsOf, claimsOfWorkloads, LASTING } from '../../facts/api/workload-claims.ts';
import { workloads } from '../../facts/api/workloads.ts';
import { refusalAsFact } from '../../facts/kind.ts';
import { readResource } from '../../facts/resource.ts';
import type { Facts } from '../../facts/store.ts';
import type { ApiClient } from '../../kube/client.ts';
import { getOrAdd, groupBy } from '../../shared/collections.ts';
import { known } from '../../shared/fact.ts';
import type { Status } from '../../shared/status.ts';
import { plural } from '../../shared/text.ts';
import { fetchPresets } from './admission.ts';
import { EndedPods, type IsIdle } from './ended-pods.ts';
import { Front } from './front.ts';
import { remember, requireNamespace, templateOf } from './workloads.ts';

interface Options {
  readonly facts: Facts;
  readonly status: Status;
  readonly kept: Kept;
  readonly node?: string;
  /** Is told of the pods' shapes as they arrive. */
  readonly onShape?: (shape: Shape) => void;
}

/** Every unfinished pod in scope, those that `EndedPods` picks, and the template of each workload that should have pods and has none. */
export async function selectAll(
  client: ApiClient,
  scope: Scope,
  { facts, status, kept, node, onShape }: Options,
): Promise<Selection> {
  const namespace = scope.allNamespaces ? undefined : (scope.namespace ?? client.namespace);
  const intake = new Intake(await fetchPresets(client, namespace), Date.now() / 1000, kept);
  const subjects: Subject[] = [];
  const query = { namespace, node, labelSelector: scope.selector && selectorToString(scope.selector) };
  const ended = new EndedPods(client);
  const endedListed = ended.list(query);
  // If several fail, the failure of the first list is the one to tell.
  endedListed.catch(() => {});
  const readEnded = async (isIdle?: IsIdle): Promise<Subject[]> => {
    await endedListed;
    const pods = await ended.read(isIdle);
    // One that ended between the two lists is in both.
    const fresh = pods.filter(({ metadata }) => !subjects.some(({ uid }) => uid === metadata?.uid));
    return fresh.map((pod) => intake.pod(pod, pod.metadata?.namespace ?? ''));
  };
  const withPods = new Set<string>();
  const front = new Front();
  const podsRead = listPods(client, query, (pod) => {
    const subject = intake.pod(pod, pod.metadata?.namespace ?? '');
    if (subject.shape !== subjects.at(-1)?.shape) {
      noteOwners(subject.shape, withPods);
      onShape?.(subject.shape);
    }
    subjects.push(subject);
    front.reach(subject.shape.namespace);
    if (subjects.length % 100 === 0) status.progress(`Read ${plural(subjects.length, 'pod')}`);
  });
  if (node !== undefined)
    return podsRead.then(async () => ({ subjects: [...subjects, ...(await readEnded())], gaps: [] }));
  const workloadsRead = readWorkloads(client, { namespace, scope, front, withPods, facts, intake, ended });
  workloadsRead.catch(() => {});
  await podsRead;
  front.end();
  if (!scope.selector) {
    for (const [name, pods] of groupBy(subjects, ({ shape }) => shape.namespace)) {
      facts.set(namespacePods, { name: '', namespace: name }, known(pods));
    }
  }

  status.progress(`Read ${plural(subjects.length, 'pod')}; reading their workloads`);
  const { templates, gaps } = await workloadsRead;
  const isIdle: IsIdle = (space, name) => !withPods.has(keyOf(space, { kind: 'CronJob', name }));
  const late = await readEnded(isIdle);
  // A CronJob's failed pod says all that its template would.
  const stoodFor = new Set(late.map(({ shape }) => ended.cronJobOf(shape.namespace, shape.owner)));
  const unrun = templates.filter(({ shape: { namespace: space, owner } }) => {
    if (withPods.has(keyOf(space, owner))) return false;
    return owner.kind !== 'CronJob' || !stoodFor.has(`${space}/${owner.name}`);
  });
  const traceless = new Set(ended.tracelessCronJobs(isIdle));
  const marked = unrun.map((subject): Subject => {
    const { namespace: space, owner } = subject.shape;
    return owner.kind === 'CronJob' && traceless.has(`${space}/${owner.name}`)
      ? { ...subject, lastRunFailed: true }
      : subject;
  });
  const all = [...subjects, ...late, ...marked];
  if (namespace !== undefined && all.length === 0) await requireNamespace(client, namespace);
  return { subjects: all, gaps: scope.selector ? gaps : [...gaps, ...ended.gaps(isIdle)] };
}

interface Search {
  readonly namespace: string | undefined;
  readonly scope: Scope;
  /** That of the pods. */
  readonly front: Front;
  /** The `keyOf` each workload that has pods, in the namespaces that it has passed. */
  readonly withPods: Set<string>;
  readonly facts: Facts;
  readonly intake: Intake;
  readonly ended: EndedPods;
}

function keyOf(namespace: string | undefined, { kind, name }: { kind: string; name?: string }): string {
  return `${namespace}/${kind}/${name}`;
}

function noteOwners(shape: Shape, withPods: Set<string>): void {
  withPods.add(keyOf(shape.namespace, shape.owner));
  withPods.add(keyOf(shape.namespace, deploymentByName(shape) ?? shape.owner));
}

/** Each waits for the pods of its namespace, so that only the ReplicaSets and Jobs that have pods are kept. */
async function readWorkloads(client: ApiClient, { namespace, scope, front, withPods, facts, intake, ended }: Search) {
  const templates: Subject[] = [];
  const lasting = new Map<string, WorkloadInfo[]>();
  const gaps: Selection['gaps'][number][] = [];

  const keep = (kind: WorkloadKind, workload: WorkloadObject): void => {
    const { metadata = {} } = workload;
    ended.noteWorkload(kind, workload);
    const hasPods = withPods.has(keyOf(metadata.namespace, { kind, name: metadata.name }));
    const owner = controllerOf(metadata);
    if (owner && isPartOf(kind, owner)) {
      if (!hasPods) return;
      withPods.add(keyOf(metadata.namespace, owner));
    }
    const info = remember(facts, kind, workload, intake.pool);
    const active = info.active || (scope.everyUse && LASTING.includes(kind));
    if (LASTING.includes(kind)) getOrAdd(lasting, metadata.namespace ?? '', () => []).push(info);
    const selected = !scope.selector || matchesSelector(scope.selector, podTemplateOf(workload)?.metadata?.labels);
    if (active && selected && !hasPods) templates.push(intake.template(templateOf(kind, workload)));
  };
  const listKind = async (kind: WorkloadKind): Promise<void> => {
    const onPage = (page: WorkloadObject[]): void => page.forEach((workload) => keep(kind, workload));
    await readResource(workloads[kind], namespace, undefined, (path) =>
      client.list(path, onPage, { withoutManagedFields: true, turnOf: (space) => front.passed(space) }),
    ).catch((error: unknown) => {
      const cause = refusalAsFact(error, 'list every kind of workload');
      if (cause.state === 'unknown') gaps.push({ what: `${kind}s without pods`, cause });
    });
  };
  await Promise.all(WORKLOAD_KIND_NAMES.map(listKind));
  for (const [name, infos] of gaps.length === 0 ? lasting : [])
    facts.set(claimsOfWorkloads, { name: '', namespace: name }, known(claimsOf(infos)));
  return { templates, gaps };
}
