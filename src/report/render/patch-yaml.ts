import { harmless, mappingLines } from '../../sources/files/edit/yaml-text.ts';
import type { Patch } from '../../fix/patch.ts';
import { wrap } from './text.ts';

export function patchYaml({ body, comments }: Patch, heading: string, width: number): string {
  const commentsOn = (value: unknown, indent: string): string[] =>
    (comments.get(value) ?? []).flatMap((text) => comment(text, indent, width));
  return [
    ...comment(heading, '', width),
    ...mappingLines(body, '', { step: '  ', listStep: '  ', commentsOn }),
    '',
  ].join('\n');
}

function comment(text: string, indent: string, width: number): string[] {
  const prefix = `${indent}# `;
  return wrap(harmless(text), width - prefix.length).map((line) => prefix + line);
}
