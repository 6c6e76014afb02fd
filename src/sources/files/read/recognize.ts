import { isObject, valueAt, type JsonObject, type JsonValue } from './json-value.ts';
import type { PodTemplate } from './manifest.ts';

/** A directory also holds values.yaml, Chart.yaml, package.json and the like. */
export function isMeantAsObject(value: JsonValue): boolean {
  if (!isObject(value)) return false;
  const keys = Object.keys(value).map((key) => key.toLowerCase());
  const typeFields = ['apiversion', 'kind'].filter((key) => keys.includes(key)).length;
  return typeFields === 2 || (typeFields === 1 && (keys.includes('metadata') || keys.includes('items')));
}

/** The same question, of a file that does not parse. */
export function looksLikeManifest(text: string): boolean {
  const has = (key: string): boolean => new RegExp(`(?:^|[{,])[ \\t\\xa0]*["']?${key}["']? *:`, 'im').test(text);
  return (
    has('apiVersion') && has('kind') && (/^(?:apiVersion|kind) *:/im.test(text) || /^\s*(?:\{|apiVersion:)/.test(text))
  );
}

/** A patch that no kustomization claims, as for `kubectl patch`: it has neither a selector nor all its images. */
export function isFragment(object: JsonObject, [template]: readonly PodTemplate[]): boolean {
  if (!template || object.kind === 'Pod' || valueAt(object, ['spec', 'selector']) !== undefined) return false;
  const { containers = [], initContainers = [] } = template.spec as Partial<PodTemplate['spec']>;
  return containers.length === 0 || [...containers, ...initContainers].some(({ image }) => !image);
}

export function isCustom({ apiVersion = '' }: { apiVersion?: string }): boolean {
  return /\..*\//.test(apiVersion) && !apiVersion.includes('.k8s.io/');
}

const INSTALLERS = /^(?:Helm(?:Release|Chart)|Application(?:Set)?|Kustomization|Subscription|Bundle|Template)$/;
const POD_FIELDS =
  /^(?:image|imageName|containers?|volumes|volumeMounts|volumeClaimTemplates?|podTemplate|podSpec|replicas|instances)$/;

/** For a custom resource with no pod template: whether its controller is likely to make pods of it. */
export function mayHoldPods({ kind, spec, objects }: JsonObject): boolean {
  const mentionsPods = (value: JsonValue | undefined, depth: number): boolean => {
    if (typeof value !== 'object' || value === null || depth === 0) return false;
    return Object.entries(value).some(([key, child]) => POD_FIELDS.test(key) || mentionsPods(child, depth - 1));
  };
  if (typeof kind !== 'string' || kind === 'CustomResourceDefinition' || (spec ?? objects) === undefined) return false;
  return INSTALLERS.test(kind) || (!/Policy$|Rule$/.test(kind) && mentionsPods(spec, 4));
}
