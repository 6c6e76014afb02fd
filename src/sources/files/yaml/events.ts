import { parseEvents, YAMLException, type Event } from 'js-yaml';
import { SyntaxFault } from '../read/fault.ts';
import { MAX_DEPTH, MIB, TOO_DEEP } from '../read/limits.ts';

export const TAB_FAULT = 'a tab is used for indentation; YAML takes only spaces';

export interface EventStream {
  readonly events: readonly Event[];
  /** The text that the events' offsets refer to. */
  readonly text: string;
  originalOffset(offset: number): number;
}

interface Insertion {
  readonly at: number;
  readonly text: string;
  readonly replaces?: number;
}

/** Each mended line costs another parse, so their total length is bounded. */
const MAX_REPARSED_LENGTH = 16 * MIB;
const UNDER_INDENTED = 'deficient indentation';

/**
 * js-yaml keeps to YAML 1.2, and kubectl takes a little more: above all, a closing bracket or the rest of a quoted
 * string that is not indented. Where js-yaml stops at such a place, the text is mended there and parsed again.
 */
export function readEvents(original: string): EventStream {
  const insertions: Insertion[] = [];
  const originalOffset = (offset: number): number =>
    insertions.reduceRight(
      (moved, { at, text, replaces = 0 }) => (moved > at ? Math.max(at, moved - text.length + replaces) : moved),
      offset,
    );
  let text = original;
  let reparsed = 0;
  let firstUnderIndented: number | undefined;
  for (;;) {
    try {
      // The parser counts a scalar, and the attempt to read a value as a key, as levels too.
      return { events: parseEvents(text, { maxDepth: MAX_DEPTH + 3 }), text, originalOffset };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const at = error.mark?.position ?? 0;
      if (error.reason === UNDER_INDENTED) {
        if (tabFollowsPlain(text, at)) throw new SyntaxFault(originalOffset(at), TAB_FAULT);
        firstUnderIndented ??= originalOffset(at);
      }
      const insertion = mend(text, at, error.reason);
      reparsed += at;
      if (insertion && reparsed <= MAX_REPARSED_LENGTH) {
        insertions.push(insertion);
        text = text.slice(0, insertion.at) + insertion.text + text.slice(insertion.at + (insertion.replaces ?? 0));
      } else if (firstUnderIndented !== undefined && /deficient|flow collection|quoted scalar/.test(error.reason)) {
        throw new SyntaxFault(firstUnderIndented, 'a quote or a bracket before this line is not closed');
      } else {
        throw new SyntaxFault(originalOffset(at), describe(text, at, error.reason));
      }
    }
  }
}

/** In brackets, kubectl takes a line that is indented by a tab only after punctuation or a comment. */
function tabFollowsPlain(text: string, at: number): boolean {
  const lineStart = text.lastIndexOf('\n', at - 1) + 1;
  if (!/^ *\t\s*$/.test(text.slice(lineStart, at))) return false;
  const before = text.slice(0, lineStart).trimEnd();
  const lastLine = before.slice(before.lastIndexOf('\n') + 1);
  return !/["'#]|[,:[\]{}]$/.test(lastLine) && /[\]}]/.test(text.charAt(at));
}

function mend(text: string, at: number, reason: string): Insertion | undefined {
  if (reason === UNDER_INDENTED && at < text.length) {
    const lineStart = text.lastIndexOf('\n', at - 1) + 1;
    // js-yaml also takes a tab between the items of one line for indentation.
    const tab = text.lastIndexOf('\t', at);
    if (tab > lineStart && /\S/.test(text.slice(lineStart, tab))) return { at: tab, text: ' ', replaces: 1 };
    const indentation = /^ */.exec(text.slice(lineStart, at))?.[0].length ?? 0;
    return { at: lineStart, text: ' '.repeat(Math.max(32, indentation)) };
  }
  if (reason === 'unknown escape sequence') return text[at] === "'" ? { at, text: 'x27', replaces: 1 } : undefined;
  return text[at] === '#' && /\S/.test(text[at - 1] ?? '') ? { at, text: ' ' } : undefined;
}

function describe(text: string, at: number, reason: string): string {
  if (reason.startsWith('nesting exceeded')) return TOO_DEEP;
  const lineStart = text.lastIndexOf('\n', at - 1) + 1;
  if (reason.startsWith('tab ') || /^[ -]*\t/.test(text.slice(lineStart, at + 1))) return TAB_FAULT;
  // A few of js-yaml's reasons end by quoting the source.
  return `not valid YAML: ${reason.replace(/(?:: | ?").*/s, '')}`;
}
