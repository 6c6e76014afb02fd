import { dropNullFields, isObject, valueAt, type JsonObject } from './json-value.ts';
import { builtInKind, slipInType } from './kinds.ts';
import type { PodTemplate } from './manifest.ts';
import { dropStraySecretFields, redactEmbeddedSecrets, redactSecret } from './secrets.ts';
import { conformingTemplate, findTemplates, templateAt } from './templates.ts';
import { conform, type TypeFault } from '../types/conform.ts';

export interface ObjectFault {
  readonly path: TypeFault['path'];
  readonly message: string;
}

export interface PreparedObject {
  readonly templates: readonly PodTemplate[];
  readonly faults: readonly ObjectFault[];
  readonly holdsSecret: boolean;
}

/** Checks an object's types and tidies it in place. */
export function prepareObject(object: JsonObject, apiVersion: string, kind: string): PreparedObject {
  const builtIn = builtInKind(apiVersion, kind);
  const slip = builtIn ? undefined : slipInType(apiVersion, kind);
  if (slip) return { templates: [], faults: [slip], holdsSecret: false };
  const isSecret = builtIn?.model === 'V1Secret';
  const holdsSecret = isSecret || (kind !== 'CustomResourceDefinition' && redactEmbeddedSecrets(object));
  const custom = builtIn ? [] : findTemplates(object);
  const model = builtIn?.model ?? (custom.length > 0 ? 'CustomResource' : undefined);
  const faults = (model ? conform(object, model) : []).map(({ path, problem }) => ({
    path,
    message: `${builtIn ? `${kind}: ` : ''}${isSecret ? secretFieldName(path) : fieldName(path)} ${problem}`,
  }));
  if (isSecret) redactSecret(object);
  else if (builtIn) dropStraySecretFields(object, kind);
  if (builtIn?.model === 'V1ControllerRevision') conformRevision(object);
  dropNullFields(object);
  return { templates: builtIn?.template ? templateAt(object, builtIn.template) : custom, faults, holdsSecret };
}

/** The API server takes any data in a revision. A template in it is kept only if it is a sound one. */
function conformRevision(revision: JsonObject): void {
  const spec = valueAt(revision, ['data', 'spec']);
  if (!isObject(spec) || spec.template === undefined) return;
  const template = isObject(spec.template) && conformingTemplate(spec.template);
  if (template) Object.assign(spec.template ?? {}, template);
  else delete spec.template;
}

function fieldName(path: TypeFault['path']): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^\w+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join('').replace(/^\./, '');
}

/** A slip of indentation or quoting can turn a Secret's value into a key, so keys are not named either. */
function secretFieldName(path: TypeFault['path']): string {
  const known = path[0] === 'metadata' ? 2 : 1;
  return path.length > known ? `a value in ${fieldName(path.slice(0, known))}` : fieldName(path);
}
