import { dropNullFields, isObject, valueAt, type JsonObject, type JsonValue } from './json-value.ts';
import type { PodTemplate } from './manifest.ts';
import { conform } from '../types/conform.ts';

/** The template at `path` of an object whose types have been checked. */
export function templateAt(object: JsonObject, path: readonly string[]): PodTemplate[] {
  const holder = valueAt(object, path);
  return isObject(holder) && isObject(holder.spec) ? [asTemplate(holder, path)] : [];
}

/**
 * The pod templates of a custom resource, known by their shape. Its own `spec.containers` is none: operators
 * take that as an addition to a pod of their own making.
 */
export function findTemplates(object: JsonObject): PodTemplate[] {
  const templates: PodTemplate[] = [];
  const path: (string | number)[] = [];
  const visit = (value: JsonValue): void => {
    if (typeof value !== 'object' || value === null) return;
    if (isObject(value)) {
      if (value.kind === 'CustomResourceDefinition') return;
      const template = path.length > 0 && hasContainers(value) ? conformingTemplate(value) : undefined;
      if (template) return void templates.push(asTemplate(Object.assign(value, template), [...path]));
    }
    for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (step === 'status' || step === 'openAPIV3Schema') continue;
      path.push(step);
      visit(child);
      path.pop();
    }
  };
  visit(object);
  return templates;
}

/** A copy of the `metadata` and `spec` of `holder`, if they have a pod template's types. */
export function conformingTemplate({ metadata = null, spec = null }: JsonObject): JsonObject | undefined {
  const copy = structuredClone({ metadata, spec });
  if (conform(copy, 'V1PodTemplateSpec').faults.length > 0) return undefined;
  dropNullFields(copy);
  return copy;
}

/** A policy's pattern has containers too, but with names such as `*`. */
function hasContainers(holder: JsonObject): boolean {
  const containers = valueAt(holder, ['spec', 'containers']);
  const isContainer = (item: JsonValue): boolean =>
    isObject(item) &&
    (typeof item.name === 'string'
      ? /^[a-z\d-]*$/.test(item.name)
      : typeof item.image === 'string' && !/[*?!]/.test(item.image));
  return Array.isArray(containers) && containers.length > 0 && containers.every(isContainer);
}

function asTemplate({ metadata, spec }: JsonObject, path: PodTemplate['path']): PodTemplate {
  return { path, ...(isObject(metadata) && { metadata }), spec } as unknown as PodTemplate;
}
