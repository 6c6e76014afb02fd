import stringWidth from 'string-width';
import { printable } from '../../shared/text.ts';

export const DEFAULT_WIDTH = 100;

export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/** Breaks text at spaces. A word that is too long is broken after a `/` or a `-`, or else anywhere. Nothing is cut off. */
export function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const split = (piece: string, ...patterns: RegExp[]): string[] => {
    const [pattern, ...finer] = patterns;
    return pattern && widthOf(piece.trimEnd()) > width
      ? piece.split(pattern).flatMap((part) => split(part, ...finer))
      : [piece];
  };
  const lines = [''];
  for (const word of text.split(/(?<= )(?! )/)) {
    for (const piece of split(word, /(?<=.\/)/, /(?<=[-_.,:])/, /(?:)/u)) {
      const last = lines.at(-1) ?? '';
      if (last === '' || widthOf(last + piece.trimEnd()) <= width) lines[lines.length - 1] = last + piece;
      else lines.push(piece);
    }
  }
  return lines.map((line) => line.trimEnd());
}

/** `text`, escaped for the terminal and wrapped, with its later lines indented to clear the prefix. */
export function paragraph(prefix: string, text: string, width: number, indent = widthOf(prefix)): string {
  const [first = '', ...rest] = wrap(printable(text), Math.max(20, width - widthOf(prefix)));
  const later =
    indent < widthOf(prefix) && rest.length > 0
      ? wrap(printable(text).slice(first.length).trimStart(), width - indent)
      : rest;
  return [prefix + first, ...later.map((line) => ' '.repeat(indent) + line)].join('\n');
}
