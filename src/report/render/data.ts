import { unicodeEscape } from '../../shared/text.ts';

/** What JSON leaves as it is, and a terminal would act on. */
const UNESCAPED_CONTROLS = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

export function renderJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2).replace(UNESCAPED_CONTROLS, unicodeEscape)}\n`;
}

/** Reads back as the same data as the JSON, in YAML 1.1 and 1.2. */
export async function renderYaml(value: unknown): Promise<string> {
  const { dump } = await import('js-yaml');
  const plain: unknown = JSON.parse(JSON.stringify(value));
  const yaml = dump(plain, { lineWidth: -1 });
  // Only a double-quoted scalar can hold an escape, and JSON is YAML with nothing else.
  return yaml.search(UNESCAPED_CONTROLS) < 0 ? yaml : renderJson(value);
}
