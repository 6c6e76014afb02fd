import { NEWEST_KUBELET } from '../declared/gates.ts';
import { Intake } from '../declared/intake.ts';
import { objectTargetsOf, type NamedObject } from '../declared/object-kinds.ts';
import { overlayPresets } from '../declared/presets/effect.ts';
import type { Scope, Selection } from '../declared/selection.ts';
import { hasTooManyMounts, TOO_MANY_MOUNTS } from '../declared/spec.ts';
import type { Subject } from '../declared/subject.ts';
import { namespacePods } from '../facts/api/pods.ts';
import type { Facts, FactSource } from '../facts/store.ts';
import type { ApiClient } from '../kube/client.ts';
import type { Change } from '../model/change/change.ts';
import { onNodeOfItsClaim } from '../model/storage/idle-claim.ts';
import { groupBy, unique } from '../shared/collections.ts';
import { UserError } from '../shared/errors.ts';
import { known, unknown } from '../shared/fact.ts';
import { COMMAND } from '../shared/plugin.ts';
import { fetchPresets } from '../sources/cluster/admission.ts';
import { clusterFacts } from '../sources/cluster/facts.ts';
import { preflight } from '../sources/cluster/preflight.ts';
import { readNamesAhead } from '../sources/cluster/read-ahead.ts';
import { selectAll } from '../sources/cluster/select-all.ts';
import { selectTargets } from '../sources/cluster/select-targets.ts';
import { fileFacts } from '../sources/files/facts.ts';
import type { Refusal } from '../sources/files/read/manifest.ts';
import type { Reading } from '../sources/files/read/read.ts';
import { presetsIn, selectFromFiles } from '../sources/files/select.ts';
import { chartNotices, countUnexamined, gapsOf } from '../sources/files/unexamined.ts';
import { Rounds, type Prober } from '../sources/probe/rounds.ts';
import { idleClaims, pressedNodes, selectByObjects } from './objects.ts';
import { whyProbeIsOff } from './probe-plan.ts';
import { proberFor } from './prober.ts';
import type { FileOptions, Request, Services } from './request.ts';

/** The pods to examine, and where to learn more. */
export interface Source extends Selection {
  readonly factSource: FactSource;
  /** Undefined where there is no cluster to look at. */
  readonly prober?: Prober;
  readonly refusals: readonly Refusal[];
  /** The run's one clock: every age counts from it. */
  readonly time: Date;
  /** The one namespace that is audited or listed, if it is one. */
  readonly namespace?: string;
  /** False for files alone, whose objects have no age. */
  readonly live: boolean;
  /** The claims, volumes, ConfigMaps, Secrets or nodes that the user has named. */
  readonly objects?: readonly NamedObject[];
  /** What was read of the files, which a pipe gives only once. */
  readonly reading?: Reading;
  /** Set in a preview. */
  readonly change?: Change;
}

/** Where pods come from. */
export interface Supply extends Pick<Source, 'factSource' | 'prober' | 'refusals' | 'reading'> {
  readonly client?: ApiClient;
  /** The one that is meant where none is given. */
  readonly namespace: string;
  readonly open: (scope: Scope, node?: string) => Promise<Selection>;
}

export type ProberOf = (client: ApiClient) => Prober;

export async function openSource(
  request: Request,
  services: Services,
  facts: Facts,
  proberOf?: ProberOf,
): Promise<Source> {
  if (request.snapshot) return (await import('./replay.ts')).openSnapshot(request.snapshot, request.scope, facts);
  const time = presentSecond();
  const { scope, files } = request;
  const { open, namespace, client: _, ...supply } = await openSupply(request, services, facts, proberOf);
  const rest = { ...supply, time, live: !files || files.live };
  const { factSource } = rest;
  if (objectTargetsOf(scope.targets).length > 0)
    return { ...rest, ...(await selectByObjects(scope, { open, facts, factSource, namespace })) };

  const opened = await open(scope);
  const selection = files || request.preview ? opened : await withIdleJobsPlaced(opened, scope, facts, factSource);
  if (!scope.audit || scope.selector || scope.targets.length > 0 || files?.live) return { ...rest, ...selection };
  const everywhere = scope.allNamespaces || (files && scope.namespace === undefined);
  const idle = await idleClaims(selection.subjects, everywhere ? '' : namespace, { facts, factSource });
  const pressed = everywhere && !request.report.inventory ? await pressedNodes({ facts, factSource }) : [];
  return {
    ...rest,
    ...selection,
    namespace: everywhere ? undefined : namespace,
    subjects: [...selection.subjects, ...idle.subjects, ...pressed],
    gaps: [...selection.gaps, ...idle.gaps],
  };
}

/** Between its runs a CronJob has no pod, and its claim can still be seen if it is a directory of one node. */
async function withIdleJobsPlaced(
  selection: Selection,
  { audit }: Scope,
  facts: Facts,
  factSource: FactSource,
): Promise<Selection> {
  const isIdleJob = ({ shape, lastRunFailed }: Subject): boolean =>
    shape.planned && shape.owner.kind === 'CronJob' && (lastRunFailed ?? !audit);
  if (!selection.subjects.some(isIdleJob)) return selection;
  const place = (subject: Subject): Subject => (isIdleJob(subject) ? onNodeOfItsClaim(subject, facts) : subject);
  return { ...selection, subjects: await facts.settle(factSource, () => selection.subjects.map(place)) };
}

export function presentSecond(): Date {
  return new Date(Math.floor(Date.now() / 1000) * 1000);
}

export async function openSupply(
  request: Request,
  services: Services,
  facts: Facts,
  proberOf: ProberOf = (client) => proberFor(client, request, services, facts),
): Promise<Supply> {
  const connect = async (whole: boolean): Promise<Connection> => {
    const client = await services.connect();
    const prober = proberOf(client);
    const nodes = new Rounds(prober, facts, whyProbeIsOff(request));
    const { probe, kubeletTimeoutMs } = request;
    const factSource = clusterFacts({ client, nodes, whole, mostNodes: probe.maxNodes, kubeletTimeoutMs });
    return { client, prober, factSource };
  };
  const { scope, files } = request;
  if (files) return openFiles(files, request, services, facts, connect);
  return openCluster(request, services, facts, await connect(scope.allNamespaces));
}

interface Connection {
  readonly client: ApiClient;
  readonly prober: Prober;
  readonly factSource: FactSource;
}

function openCluster(
  request: Request,
  services: Services,
  facts: Facts,
  { client, prober, factSource }: Connection,
): Supply {
  const kept = {
    ids: request.probe.mode === 'exec' || !whyProbeIsOff(request),
    labels: request.recording === true,
    launches: request.preview !== undefined && request.preview.verb !== 'upgrade',
  };
  return {
    namespace: request.scope.namespace ?? client.namespace,
    async open(scope, node) {
      const auditsCluster = request.scope.allNamespaces && !request.report.inventory;
      const onShape = auditsCluster ? readNamesAhead(factSource) : undefined;
      const selection = scope.audit
        ? selectAll(client, scope, { facts, status: services.status, kept, node, onShape })
        : selectTargets(client, scope, facts, { ...kept, launches: true });
      return withoutOversized(await selection, scope.audit);
    },
    client,
    factSource,
    prober,
    refusals: [],
  };
}

/** One such pod must not cost the audit of all the others. */
function withoutOversized({ subjects, gaps }: Selection, audit: boolean): Selection {
  const oversized = unique(subjects.map(({ shape }) => shape)).filter(({ spec }) => hasTooManyMounts(spec));
  const names = oversized.map(({ namespace, owner }) => `${owner.kind} ${namespace}/${owner.name}`);
  if (names.length > 0 && !audit) throw new UserError(`${names[0]}: ${TOO_MANY_MOUNTS}`);
  return {
    subjects: subjects.filter(({ shape }) => !oversized.includes(shape)),
    gaps: [...gaps, ...names.map((what) => ({ what, cause: unknown('unsupported', TOO_MANY_MOUNTS) }))],
  };
}

async function openFiles(
  files: FileOptions,
  request: Request,
  services: Services,
  facts: Facts,
  connect: (whole: boolean) => Promise<Connection>,
): Promise<Supply> {
  const { readManifests } = await import('../sources/files/read/read.ts');
  const reading = await readManifests(files.inputs, { ...files, stdin: services.stdin, env: services.env });
  for (const notice of chartNotices(reading, `${COMMAND} audit -f -`)) services.status.notice(notice);
  const { client, prober, factSource: cluster } = files.live ? await connect(false) : {};
  const namespace = request.scope.namespace ?? client?.namespace ?? 'default';
  return {
    namespace,
    open: (scope) => selectAmong(reading, { ...request, scope }, { client, namespace, facts }),
    factSource: fileFacts(reading, namespace, cluster),
    prober,
    refusals: reading.refusals,
    reading,
  };
}

async function selectAmong(
  reading: Reading,
  { scope, assumptions, probe, recording = false }: Request,
  { client, namespace, facts }: { client: ApiClient | undefined; namespace: string; facts: Facts },
): Promise<Selection> {
  const { manifests, refusals } = reading;
  const { pods, templates } = selectFromFiles(manifests, scope, namespace, refusals.length > 0);

  const given = presetsIn(manifests, namespace, assumptions.version ?? NEWEST_KUBELET);
  // A dry run does not tell of the presets that it dropped.
  const [only, ...others] = unique([...pods, ...templates].map((each) => each.namespace));
  const presets = client
    ? overlayPresets(await fetchPresets(client, others.length > 0 ? undefined : only), given)
    : given;
  const intake = new Intake(presets, undefined, { ids: true, labels: recording, launches: true });
  const saved = pods.map(({ pod, namespace: space, origin }) => intake.pod(pod, space, origin));
  if (!client && scope.targets.length === 0 && !scope.selector) {
    for (const [space, subjects] of groupBy(saved, ({ shape }) => shape.namespace)) {
      facts.set(namespacePods, { name: '', namespace: space }, known(subjects));
    }
  }
  const planned = client
    ? await preflight(client, templates, { facts, presets, everyNode: probe.mode === 'always' })
    : { subjects: templates.map((template) => intake.template(template)), gaps: [] };
  const isWhole = scope.targets.length === 0;
  const gaps = [...planned.gaps, ...(isWhole ? gapsOf(reading) : [])];
  const unexamined = (isWhole && countUnexamined(reading)) || undefined;
  return { subjects: [...saved, ...planned.subjects], gaps, unexamined };
}
