import type { V1Container, V1ObjectMeta, V1PersistentVolumeClaim, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import type { Fact } from '../shared/fact.ts';
import { isSameJson } from '../shared/json.ts';
import { BINARY_NAME, MANAGED_BY_LABEL } from '../shared/plugin.ts';
import { claimInfo, type ClaimInfo } from './claim.ts';
import { launchOf } from './launch.ts';
import { controllerOf, IGNORE_ANNOTATION, lastAppliedSpec, secondsOf, type Owner } from './metadata.ts';
import { needsOf } from './needs.ts';
import { Pool } from './pool.ts';
import { predictPresets, recallPresets, type Presets } from './presets/effect.ts';
import { recognise } from './programs/recognise.ts';
import { containersOf, cutSpec, isTokenVolume, renameVolume, spelledWritable, type CutSpec } from './spec.ts';
import {
  containerState,
  endingOf,
  holdOf,
  NOT_STARTED,
  overdueAtOf,
  statusesOf,
  type ContainerState,
} from './status.ts';
import {
  GENERATED_POD_NAME,
  GENERATED_TOKEN_VOLUME,
  isFailing,
  mapClaimNames,
  type Origin,
  type Shape,
  type Subject,
} from './subject.ts';
import { subPathVariables } from './variables.ts';

/** A pod spec that is only written down. */
export interface Template {
  readonly namespace: string;
  /** The workload, or the Pod itself. */
  readonly owner: Owner;
  readonly metadata?: V1ObjectMeta;
  readonly spec: V1PodSpec;
  readonly claimTemplates?: readonly V1PersistentVolumeClaim[];
  /** The ignore annotation of an owner that is no built-in workload. */
  readonly ignore?: string;
  readonly origin?: Origin;
}

export type DryRun =
  { readonly state: 'admitted'; readonly pod: V1Pod } | Exclude<Shape['dryRun'], { state: 'admitted' }>;

const INJECTORS = [
  { name: 'Istio', mark: 'sidecar.istio.io/status' },
  { name: 'Linkerd', mark: 'linkerd.io/proxy-version' },
  { name: 'Vault Agent', mark: 'vault.hashicorp.com/agent-inject-status' },
  { name: 'Consul', mark: 'consul.hashicorp.com/connect-inject-status' },
  { name: 'Kuma', mark: 'kuma.io/sidecar-injected' },
];

const LAUNCH_FIELDS = ['image', 'command', 'args', 'env', 'envFrom'] as const;

/** Whether Kubernetes itself serves this API. A custom resource may share a built-in kind's name. */
export function isBuiltInApi(apiVersion = ''): boolean {
  return /^(v1$|(apps|batch|extensions|(storage|node|events|settings)\.k8s\.io)\/)/.test(apiVersion);
}

export function isDebugPod(pod: V1Pod): boolean {
  return pod.metadata?.labels?.[MANAGED_BY_LABEL] === BINARY_NAME;
}

/** The template's spec as its controller would send it: a StatefulSet adds a volume for each claim template. */
export function plannedSpec({ spec, claimTemplates = [], owner }: Template): V1PodSpec {
  if (claimTemplates.length === 0) return spec;
  const claims = claimTemplates.map(({ metadata }) => {
    const name = metadata?.name ?? '';
    return { name, persistentVolumeClaim: { claimName: `${name}-${owner.name}-0` } };
  });
  const own = (spec.volumes ?? []).map((volume) => claims.find(({ name }) => name === volume.name) ?? volume);
  return { ...spec, volumes: [...own, ...claims.filter((claim) => !own.includes(claim))] };
}

/** What is kept of a pod only on request, since it costs memory for each. */
export interface Kept {
  /** Those of its containers, for a probe. */
  readonly ids: boolean;
  /** For a snapshot, in which a selector can then be used. */
  readonly labels: boolean;
  /** For healthy pods too, and with them what each pod needs to start. */
  readonly launches?: boolean;
}

/** Cuts pods down as they arrive, and stores what replicas share once. */
export class Intake {
  readonly pool = new Pool();
  readonly #presets: Fact<Presets>;
  readonly #now: number | undefined;
  readonly #kept: Kept;
  /** Replicas are listed side by side, so the last pod's work is likely to serve the next. */
  #last: { readonly shape: Shape; readonly containers: readonly V1Container[] } | undefined;

  /** `now`, in seconds, is for pods that are read live. */
  constructor(presets: Fact<Presets>, now?: number, kept: Kept = { ids: true, labels: false }) {
    this.#kept = kept;
    this.#presets = presets;
    this.#now = now;
  }

  pod(pod: V1Pod, namespace: string, origin?: Origin): Subject {
    const { metadata = {}, spec = { containers: [] } } = pod;
    const { name = '', labels, annotations } = metadata;
    const staticUid = annotations?.['kubernetes.io/config.mirror'] && annotations['kubernetes.io/config.hash'];
    const controller = controllerOf(metadata);
    const cut = cutSpec(spec);
    const tokenVolume = cut.volumes?.find(isTokenVolume)?.name;
    const applied = controller ? undefined : lastAppliedSpec(metadata, ['spec']);
    const containers = containersOf<V1Container>(spec).map(({ container }) => container);

    const shape: Shape = {
      programs: undefined,
      ignore: annotations?.[IGNORE_ANNOTATION],
      injectors: injectorsOf(metadata),
      namespace,
      owner: staticOwner(pod) ?? controller ?? { apiVersion: 'v1', kind: 'Pod', name },
      planned: false,
      spec: withoutGeneratedNames(cut, name, tokenVolume),
      revision: labels?.['pod-template-hash'] ?? labels?.['controller-revision-hash'],
      written: applied && cutSpec(applied),
      spelledWritable: applied && spelledWritable(applied),
      presets: this.#recall({ metadata, spec }, namespace),
    };
    const statuses = statusesOf(pod);
    const moment = { now: this.#now, deleting: Boolean(metadata.deletionTimestamp) };
    const subject: Subject = {
      shape: this.#share(shape, containers),
      name,
      uid: metadata.uid ?? `${namespace}/${name}`,
      staticUid: staticUid || undefined,
      node: this.pool.part(spec.nodeName || undefined),
      createdAt: secondsOf(metadata.creationTimestamp),
      tokenVolume,
      states: containersOf(cut).map(({ container, type }) =>
        this.#trim(
          containerState(
            statuses.find((status) => status.name === container.name),
            type,
            moment,
          ),
        ),
      ),
      hold: holdOf(pod),
      origin,
      ending: endingOf(pod),
      ...(moment.deleting && { deleting: true, overdueAt: overdueAtOf(pod) }),
    };
    const labelled = this.#kept.labels ? { ...subject, labels: this.pool.part(labels) } : subject;
    if (!this.#kept.launches && !isFailing(subject)) return labelled;
    const launches = containers.map(launchOf);
    const needs = this.#kept.launches ? this.pool.part(needsOf(spec)) : undefined;
    return { ...labelled, launches: this.pool.part(launches), needs };
  }

  template(template: Template, dryRun?: DryRun): Subject {
    const { namespace, owner, claimTemplates, origin } = template;
    const written = plannedSpec(template);
    const admitted = dryRun?.state === 'admitted' ? dryRun.pod : undefined;
    const metadata = admitted?.metadata ?? template.metadata ?? {};
    // A pod that is yet to be made is newer than every preset, whatever time a saved template bears.
    const unborn = { labels: metadata.labels, annotations: metadata.annotations };
    const { spec, effect } = this.#predict({ metadata: unborn, spec: admitted?.spec ?? written }, namespace);
    const shape: Shape = {
      programs: programsOf(containersOf<V1Container>(spec).map(({ container }) => container)),
      ignore: [template.ignore, metadata.annotations?.[IGNORE_ANNOTATION]].filter(Boolean).join(',') || undefined,
      injectors: injectorsOf(metadata),
      namespace,
      owner,
      planned: true,
      spec: cutSpec(spec),
      written: cutSpec(written),
      spelledWritable: spelledWritable(written),
      presets: effect,
      claimTemplates: claimTemplates && Object.fromEntries(claimTemplates.map(namedClaim)),
      dryRun: admitted ? { state: 'admitted' } : dryRun,
    };
    const name = owner.kind === 'Pod' ? owner.name : undefined;
    const labels = this.#kept.labels ? metadata.labels : undefined;
    const states = containersOf(spec).map(() => NOT_STARTED);
    const needs = this.#kept.launches ? needsOf(spec) : undefined;
    return { shape, name, node: spec.nodeName || undefined, states, origin, labels, needs };
  }

  /** Adds its programs to a shape, and gives the one copy of the whole. */
  #share(bare: Shape, containers: readonly V1Container[]): Shape {
    const last = this.#last;
    const isReplica =
      last !== undefined &&
      isSameJson(last.shape, { ...bare, programs: last.shape.programs }) &&
      containers.every((container, index) => startsAlike(container, last.containers[index]));
    if (isReplica) return last.shape;
    const shape = this.pool.holder({ ...bare, programs: programsOf(containers), spec: this.pool.spec(bare.spec) });
    this.#last = { shape, containers };
    return shape;
  }

  #trim(state: ContainerState): ContainerState {
    const lean = this.#kept.ids ? state : { ...state, id: undefined };
    return state.user ? { ...lean, user: this.pool.part(state.user) } : lean;
  }

  #recall(pod: { metadata: V1ObjectMeta; spec: V1PodSpec }, namespace: string): Shape['presets'] {
    if (this.#presets.state !== 'known') return this.#presets.state === 'unknown' ? this.#presets : undefined;
    const { inNamespace, version } = this.#presets.value;
    return recallPresets(pod, inNamespace.get(namespace) ?? [], version);
  }

  #predict(
    pod: { metadata: V1ObjectMeta; spec: V1PodSpec },
    namespace: string,
  ): { spec: V1PodSpec; effect?: Shape['presets'] } {
    if (this.#presets.state !== 'known') return { spec: pod.spec, effect: this.#recall(pod, namespace) };
    const { inNamespace, version } = this.#presets.value;
    return predictPresets(pod, inNamespace.get(namespace) ?? [], version);
  }
}

function programsOf(containers: readonly V1Container[]): Shape['programs'] {
  const programs = containers
    .map(
      (container) =>
        [container.name, { program: recognise(container), variables: subPathVariables(container) }] as const,
    )
    .filter(([, { program, variables }]) => program ?? variables);
  return programs.length > 0 ? Object.fromEntries(programs) : undefined;
}

/** Compares all that `programsOf` reads and a cut spec lacks. */
function startsAlike(one: V1Container, other: V1Container | undefined): boolean {
  return LAUNCH_FIELDS.every((field) => isSameJson(one[field], other?.[field]));
}

function injectorsOf({ annotations }: V1ObjectMeta): string[] | undefined {
  const injectors = INJECTORS.filter(({ mark }) => annotations?.[mark]).map(({ name }) => name);
  return injectors.length > 0 ? injectors : undefined;
}

function staticOwner({ metadata, spec }: V1Pod): Owner | undefined {
  if (metadata?.annotations?.['kubernetes.io/config.mirror'] === undefined) return undefined;
  const name = metadata.name ?? '';
  const suffix = `-${spec?.nodeName}`;
  return { apiVersion: 'v1', kind: 'StaticPod', name: name.endsWith(suffix) ? name.slice(0, -suffix.length) : name };
}

function withoutGeneratedNames(spec: CutSpec, podName: string, tokenVolume: string | undefined): CutSpec {
  const renamed = tokenVolume ? renameVolume(spec, tokenVolume, GENERATED_TOKEN_VOLUME) : spec;
  return mapClaimNames(renamed, (claim) =>
    claim.endsWith(`-${podName}`) ? `${claim.slice(0, claim.length - podName.length)}${GENERATED_POD_NAME}` : claim,
  );
}

/** The API server gives a template the phase Pending, though no claim exists. */
function namedClaim({ metadata, spec }: V1PersistentVolumeClaim): [string, ClaimInfo] {
  return [metadata?.name ?? '', claimInfo({ metadata, spec })];
}
