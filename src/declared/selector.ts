import type { V1LabelSelector, V1LabelSelectorRequirement, V1NodeSelector, V1PodSpec } from '@kubernetes/client-node';
import { UserError } from '../shared/errors.ts';
import { isLabelKey, isLabelValue } from './names.ts';

export type Labels = Readonly<Record<string, string>> | undefined;

export interface NodeIdentity {
  readonly name: string;
  readonly labels: Labels;
}

const INTEGER = /^[-+]?\d+$/;

/** An empty selector matches everything. */
export function matchesSelector(selector: V1LabelSelector, labels: Labels): boolean {
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labelOf(labels, key) === value) &&
    (selector.matchExpressions ?? []).every((requirement) => meets(requirement, labels))
  );
}

function labelOf(labels: Labels, key: string): string | undefined {
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}

function meets({ key, operator, values = [] }: V1LabelSelectorRequirement, labels: Labels): boolean {
  const value = labelOf(labels, key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt': {
      const [bound = '', ...others] = values;
      if (value === undefined || others.length > 0 || !INTEGER.test(value) || !INTEGER.test(bound)) return false;
      return operator === 'Gt' ? BigInt(value) > BigInt(bound) : BigInt(value) < BigInt(bound);
    }
    default:
      return false;
  }
}

/** In the syntax of kubectl's `-l` and of the API's `labelSelector`. */
export function selectorToString({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector): string {
  const equalities = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  return [...equalities, ...matchExpressions.map(requirementToString)].join(',');
}

function requirementToString({ key, operator, values = [] }: V1LabelSelectorRequirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'Gt' || operator === 'Lt') return `${key}${operator === 'Gt' ? '>' : '<'}${values.join(',')}`;
  return `${key} ${operator === 'NotIn' ? 'notin' : 'in'} (${values.join(',')})`;
}

/** Reads kubectl's `-l`. Its `>` and `<` become the operators `Gt` and `Lt`, as in a node selector. */
export function parseSelector(text: string): V1LabelSelector {
  if (text.trim() === '') return {};
  const matchLabels = new Map<string, string>();
  const matchExpressions: V1LabelSelectorRequirement[] = [];
  for (const term of text.split(/,(?![^()]*\))/).map((part) => part.trim())) {
    const requirement = parseRequirement(term);
    const problem = requirement
      ? problemWith(requirement)
      : `"${term}" is none of KEY=VALUE, KEY!=VALUE, KEY in (A,B), KEY notin (A,B), KEY and !KEY`;
    if (!requirement || problem) throw new UserError(`the selector "${text}" is not valid: ${problem}`);
    const { key, operator, values = [] } = requirement;
    if (operator === 'In' && term.includes('=') && !matchLabels.has(key)) matchLabels.set(key, values.join(''));
    else matchExpressions.push(requirement);
  }
  return {
    ...(matchLabels.size > 0 && { matchLabels: Object.fromEntries(matchLabels) }),
    ...(matchExpressions.length > 0 && { matchExpressions }),
  };
}

const OPERATORS: Readonly<Record<string, string>> = { '!=': 'NotIn', notin: 'NotIn', '>': 'Gt', '<': 'Lt' };

function parseRequirement(term: string): V1LabelSelectorRequirement | undefined {
  const [, negation, bareKey] = /^(!?)\s*([^\s!=<>()]+)$/.exec(term) ?? [];
  if (bareKey) return { key: bareKey, operator: negation ? 'DoesNotExist' : 'Exists' };
  const [, key, operator = '', values = ''] =
    /^([^\s!=<>()]+)\s*(==?|!=|[<>])([^()]*)$/.exec(term) ??
    /^([^\s!=<>()]+)\s+(in|notin)\s*\(([^()]*)\)$/.exec(term) ??
    [];
  if (!key) return undefined;
  return { key, operator: OPERATORS[operator] ?? 'In', values: values.split(',').map((value) => value.trim()) };
}

function problemWith({ key, operator, values = [] }: V1LabelSelectorRequirement): string | undefined {
  if (!isLabelKey(key)) return `"${key}" cannot be the key of a label`;
  const compares = operator === 'Gt' || operator === 'Lt';
  const bad = values.find((value) => !isLabelValue(value) || (compares && !INTEGER.test(value)));
  if (bad === undefined) return undefined;
  return compares ? `"${bad}" is no whole number that a label can hold` : `"${bad}" cannot be the value of a label`;
}

/** Whether the pod may run there, by its node name, node selector and required node affinity. Taints are not counted. */
export function nodeMatches(
  spec: Pick<V1PodSpec, 'nodeName' | 'nodeSelector' | 'affinity'>,
  node: NodeIdentity,
): boolean {
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return (
    (!spec.nodeName || spec.nodeName === node.name) &&
    matchesSelector({ matchLabels: spec.nodeSelector }, node.labels) &&
    (!required || matchesNodeSelector(required, node))
  );
}

/** One term must match, and an empty term matches no node. */
export function matchesNodeSelector(selector: V1NodeSelector, node: NodeIdentity): boolean {
  return (selector.nodeSelectorTerms ?? []).some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.length + matchFields.length > 0 &&
      matchExpressions.every((requirement) => meets(requirement, node.labels)) &&
      matchFields.every((requirement) => meets(requirement, { 'metadata.name': node.name })),
  );
}
