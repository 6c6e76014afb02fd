import type { Span } from './document.ts';

const PREAMBLE = /^(?:Pulled: |Digest: |NAME: |Release "|WARNING: |\w+\.go:\d+: |level=\w+ )/;

/** The manifests in a text, without what `helm template`, `install --dry-run` and `get all` print around them. */
export function withinHelmProse(text: string): Span {
  const start = PREAMBLE.test(text) ? text.indexOf('\n---\n') + 1 : 0;
  if (start === 0 || /^kind:/m.test(text.slice(0, start).replace(/^USER-SUPPLIED VALUES:.*/ms, '')))
    return { start: 0, end: text.length };
  return { start, end: text.indexOf('\nNOTES:\n', start) + 1 || text.length };
}

/** Empties the line between a dry run's hooks and its other objects. */
export function withoutManifestHeading(text: string): string {
  return PREAMBLE.test(text) ? text.replace('\nMANIFEST:\n', '\n\n') : text;
}

/** The template that Helm names at the top of a document, and where that comment ends. */
export function helmSource(text: string, { start, end }: Span): { file: string; end: number } | undefined {
  const comment = /^\s*# Source: (\S.*)\n/.exec(text.slice(start, end));
  return comment?.[1] === undefined ? undefined : { file: comment[1].trim(), end: start + comment[0].length };
}

export function isHelmTemplate(text: string): boolean {
  return /\{\{[^}]*\.(?:Values|Release)\./.test(text);
}
