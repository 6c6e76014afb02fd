import { isObject, type JsonObject, type JsonValue } from './json-value.ts';

/** Also true of a Secret that is commented out, quoted in a string, or run together with the next document. */
export function mentionsSecret(text: string): boolean {
  return text.includes('Secret') && /kind\\?["']?\s*:\s*\\?["']?Secret(?:List)?\b/.test(text);
}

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

/** Redacts the Secrets at any depth of an object, such as an OpenShift Template. Says whether there was one. */
export function redactEmbeddedSecrets(value: JsonValue | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  // A reference to a Secret has that kind too, but no values.
  if (isObject(value) && value.kind === 'Secret' && ('data' in value || 'stringData' in value)) {
    redactSecret(value);
    return true;
  }
  let found = false;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof child === 'object' && redactEmbeddedSecrets(child)) found = true;
  }
  return found;
}

/** Where the `---` after a Secret is missing, its values become fields of the next object. */
export function dropStraySecretFields(builtIn: JsonObject, kind: string): void {
  delete builtIn.stringData;
  if (kind !== 'ConfigMap' && kind !== 'ControllerRevision') delete builtIn.data;
}
