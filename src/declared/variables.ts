import type { V1Container } from '@kubernetes/client-node';

/** A variable's value, a field of the pod that it is taken from, or null where only the kubelet knows it. */
export type Variable = string | { readonly field: string } | null;

export interface Variables {
  readonly defined: Readonly<Record<string, Variable>>;
  /** Whether `envFrom` may define others. */
  readonly open: boolean;
}

const REFERENCE = /\$\$|\$\(([^)]+)\)/g;

export function referencesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

/** Expands `$(NAME)` as Kubernetes does. A name without a value stays as written. */
export function expand(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(REFERENCE, (whole, name?: string) => (name === undefined ? '$' : (valueOf(name) ?? whole)));
}

/** Only the variables that a container's `subPathExpr`s use: the rest of its environment may be secret. */
export function subPathVariables(container: V1Container): Variables | undefined {
  const names = container.volumeMounts?.flatMap((mount) => (mount.subPathExpr ? referencesIn(mount.subPathExpr) : []));
  if (!names?.length) return undefined;
  const entries = (container.env ?? [])
    .filter(({ name }) => names.includes(name))
    .map(({ name, value = '', valueFrom }): [string, Variable] => {
      if (valueFrom?.fieldRef) return [name, { field: valueFrom.fieldRef.fieldPath }];
      return [name, valueFrom || value.includes('$') ? null : value];
    });
  return { defined: Object.fromEntries(entries), open: Boolean(container.envFrom?.length) };
}

export type Expansion =
  | { readonly outcome: 'expanded'; readonly text: string }
  | { readonly outcome: 'unset'; readonly names: readonly string[] }
  /** Set, to a value that only the kubelet knows. */
  | { readonly outcome: 'opaque' }
  /** Perhaps not set. */
  | { readonly outcome: 'doubtful' };

const FROM_SERVICES = /_(SERVICE_HOST|SERVICE_PORT|PORT)(_|$)/;

export function expandSubPath(
  expression: string,
  variables: Variables | undefined,
  podFields: ReadonlyMap<string, string | undefined>,
): Expansion {
  const defined = new Map(Object.entries(variables?.defined ?? {}));
  const valueOf = (name: string): string | undefined => {
    const variable = defined.get(name);
    return typeof variable === 'string' ? variable : variable ? podFields.get(variable.field) : undefined;
  };
  const mayComeFromElsewhere = (name: string): boolean => variables?.open === true || FROM_SERVICES.test(name);
  const open = referencesIn(expression).filter((name) => !valueOf(name));
  const unset = open.filter((name) => (defined.has(name) ? defined.get(name) === '' : !mayComeFromElsewhere(name)));
  if (unset.length > 0) return { outcome: 'unset', names: unset };
  if (open.length === 0) return { outcome: 'expanded', text: expand(expression, valueOf) };
  const alwaysSet = (name: string): boolean => {
    const variable = defined.get(name);
    return typeof variable === 'object' && variable !== null && !variable.field?.includes('[');
  };
  return { outcome: open.every(alwaysSet) ? 'opaque' : 'doubtful' };
}
