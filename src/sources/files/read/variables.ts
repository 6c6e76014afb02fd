import { unknown } from '../../../shared/fact.ts';
import { MOUNT_LISTS } from '../tree/reach.ts';
import { isObject, type JsonObject, type JsonValue } from './json-value.ts';
import type { Unsettled } from './manifest.ts';

type Path = readonly (string | number)[];

const VARIABLE = /\$\{[^}]+\}|\{\{.*\}\}|\$[A-Z][A-Z\d_]+|%\{.*\}|<%.*%>|(__|@|%)[A-Z][A-Z\d_]+\1/;
/** Kustomize's variables, placeholders in angle brackets, and what SOPS has encrypted. */
const PLACEHOLDER = /^(?:\$\([\w.-]+\)|\$\w+|<.+>|ENC\[.*\])$/s;
/** A word in capitals, as sed replaces it. A list may well have such an item, so it counts only for a single value. */
const CAPITALS = /^(?!TRUE$|FALSE$)[A-Z][A-Z\d_]{3,}$/;
const STILL_VARIABLE = unknown('not-in-files', 'a value is still a variable; fill it in, and pipe the result to -f -');

/** Whether a value of the wrong type stands for one that a tool will fill in. */
export function isPlaceholder(value: JsonValue, forScalar: boolean): boolean {
  if (typeof value !== 'string') return false;
  return VARIABLE.test(value) || PLACEHOLDER.test(value.trim()) || (forScalar && CAPITALS.test(value));
}

/** What variables leave open in an object. `blanks` are the fields that were emptied because they held one. */
export function unsettledBy(object: JsonObject, blanks: readonly Path[], hasPods: boolean): Unsettled[] {
  const open = (part: Partial<Unsettled>): Unsettled[] => [
    { content: true, identity: false, mounts: [], cause: STILL_VARIABLE, ...part },
  ];
  if (!hasPods) {
    const keys = [object.data, object.binaryData].flatMap((data) => (isObject(data) ? Object.keys(data) : []));
    // The values of a ConfigMap or a Secret do not matter here, and nor does a claim's size.
    const matters = (path: Path): boolean =>
      path[0] !== 'metadata' && !path.includes('storage') && (path[0] === 'spec' || path.length === 1);
    return holdsVariable([keys, object.spec ?? null], 'storage') || blanks.some(matters) ? open({}) : [];
  }

  const mounts: string[] = [];
  const path = [object.spec ? 'spec' : 'template'];
  const visit = (value: JsonValue | undefined): void => {
    if (typeof value !== 'object' || value === null) return;
    if (isObject(value) && MOUNT_LISTS.includes(path.at(-2) ?? '')) {
      const isBlanked = blanks.some((blank) => path.every((step, depth) => String(blank[depth]) === step));
      const name = value.name ?? (isObject(value.metadata) ? value.metadata.name : undefined);
      if (isBlanked || holdsVariable(value, 'subPathExpr')) mounts.push(typeof name === 'string' ? name : '');
    } else {
      for (const key of Object.keys(value)) {
        const child = (value as JsonObject)[key];
        if (key === 'env' || typeof child !== 'object') continue;
        path.push(key);
        visit(child);
        path.pop();
      }
    }
  };
  visit(object.spec ?? object.template);
  const isWhole = (blank: Path): boolean =>
    [...MOUNT_LISTS, 'containers', 'initContainers'].includes(
      String(blank.findLast((step) => typeof step === 'string')),
    );
  // A name that is a variable may turn out to be that of any volume.
  const all = blanks.some(isWhole) || mounts.some((name) => VARIABLE.test(name));
  const identity = blanks.some((blank) => blank.includes('securityContext'));
  return all || identity || mounts.length > 0 ? open({ identity, mounts: all ? 'all' : mounts }) : [];
}

/** Some drivers fill in `${…}` in their own attributes. */
function holdsVariable(value: JsonValue, except: string): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' && VARIABLE.test(value);
  return Object.keys(value).some(
    (key) => key !== except && key !== 'volumeAttributes' && holdsVariable((value as JsonObject)[key] ?? null, except),
  );
}
