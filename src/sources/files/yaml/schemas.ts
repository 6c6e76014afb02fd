const SCHEMA = /\n( +)openAPIV3Schema:(?:\n\1 .*|\n(?=\n))+/g;
// oxlint-disable-next-line no-control-regex
const SUSPECT = /[\0-\t\v-\x1f]|\{[{%]/;

/**
 * A CustomResourceDefinition with its schemas emptied. They are most of the text of many an installation, and say
 * nothing of mounts. Undefined for other documents, and where a tab or a template may have to be refused.
 */
export function withoutSchemas(source: string): string | undefined {
  if (!source.includes('\nkind: CustomResourceDefinition\n') || SUSPECT.test(source)) return undefined;
  try {
    return source.replace(SCHEMA, '\n$1openAPIV3Schema: {}');
  } catch (error) {
    // The expression runs out of stack on millions of lines.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
