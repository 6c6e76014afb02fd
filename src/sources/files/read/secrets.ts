import { isObject, type JsonObject, type JsonValue } from './json-value.ts';

/** Leaves a Secret its keys, type and identity. Its annotations go too: tools copy whole Secrets into them. */
export function redactSecret(secret: JsonObject): void {
  const keys = [secret.data, secret.stringData].flatMap((values) => (isObject(values) ? Object.keys(values) : []));
  const hadValues = 'data' in secret || 'stringData' in secret;
  for (const key of Object.keys(secret)) {
    if (!['apiVersion', 'kind', 'metadata', 'type', 'immutable'].includes(key)) delete secret[key];
  }
  if (hadValues) secret.data = Object.fromEntries(keys.map((key) => [key, '']));
  if (isObject(secret.metadata)) delete secret.metadata.annotations;
}

/** Redacts the Secrets at any depth of an object, such as an OpenShift Template. */
export function redactEmbeddedSecrets(value: JsonValue | undefined): void {
  if (typeof value !== 'object' || value === null) return;
  // A reference to a Secret has that kind too, but no values.
  if (isObject(value) && value.kind === 'Secret' && ('data' in value || 'stringData' in value)) redactSecret(value);
  else Object.values(value).forEach(redactEmbeddedSecrets);
}

/** Where the `---` after a Secret is missing, its values become fields of the next object. */
export function dropStraySecretFields(builtIn: JsonObject, kind: string): void {
  delete builtIn.stringData;
  if (kind !== 'ConfigMap' && kind !== 'ControllerRevision') delete builtIn.data;
}
