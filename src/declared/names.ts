/** The forms of names that the API server takes. */

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && name.split('.').every((part) => /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/.test(part));
}

export function isLabelValue(value: string): boolean {
  return value.length <= 63 && /^(?:[a-z\d](?:[-\w.]*[a-z\d])?)?$/i.test(value);
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return (slash < 0 || isDnsSubdomain(key.slice(0, slash))) && name !== '' && isLabelValue(name);
}
