import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { SyntaxFault } from '../read/fault.ts';
import { TAB_FAULT } from './events.ts';

// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
const INDENTING_TAB = /\n *(?:- +)*-?\t/g;
/** Every other fault needs a tab, an anchor, an escape, or brackets that hold something or are followed on their line. */
const MAY_BE_REFUSED = /[\t&*\\]|\[(?!\]\n)|\{(?!\}\n)/;
const COLON_AHEAD = /["']?\s*:/y;

/** The text between two values. */
interface Gap {
  readonly start: number;
  closesBracket?: boolean;
  /** After a plain scalar, kubectl skips the tabs that lie to the right of this column, and no others. */
  readonly plainColumn?: number;
}

/** Refuses what YAML 1.2 allows and kubectl does not. */
export function checkStrictness(text: string, events: readonly Event[]): void {
  const control = text.search(CONTROL_CHARACTER);
  if (control >= 0) throw new SyntaxFault(control, 'a control character is not allowed in YAML');

  if (!MAY_BE_REFUSED.test(text)) return;

  /** For each open collection, its column; undefined for one in brackets. */
  const columns: (number | undefined)[] = [];
  const hasTabs = text.includes('\t');
  const inBrackets = (): boolean => columns.length > 0 && columns.at(-1) === undefined;
  let gap: Gap = { start: 0 };
  const passGap = (end: number, next: Gap): void => {
    if (hasTabs || gap.closesBracket) checkGap(text, gap, end, inBrackets());
    gap = next;
  };

  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      gap.closesBracket ||= inBrackets();
      columns.pop();
      continue;
    }
    if (event.anchorStart >= 0 && !/^[\w-]+$/.test(text.slice(event.anchorStart, event.anchorEnd))) {
      throw new SyntaxFault(event.anchorStart - 1, 'the name of an anchor takes only letters, digits, "-" and "_"');
    }
    if (event.type === EVENT_ID.ALIAS) {
      passGap(event.anchorStart, { start: event.anchorEnd });
    } else if (event.type !== EVENT_ID.SCALAR) {
      const flow = event.style === COLLECTION_STYLE.FLOW;
      if (flow) passGap(event.start, { start: event.start });
      columns.push(flow ? undefined : event.start - text.lastIndexOf('\n', event.start) - 1);
    } else if (event.valueStart >= 0) {
      checkScalar(text, event, inBrackets());
      const block = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
      const plainColumn =
        event.style === SCALAR_STYLE.PLAIN ? (columns.findLast((column) => column !== undefined) ?? -1) : undefined;
      if (block) checkFirstLine(text, event);
      passGap(event.valueStart, { start: block ? event.valueEnd - 1 : event.valueEnd, plainColumn });
    }
  }
  passGap(text.length, gap);
}

function checkGap(text: string, { start, closesBracket, plainColumn }: Gap, end: number, inBrackets: boolean): void {
  const gap = text.slice(start, end).replace(/#.*/g, (comment) => '#'.repeat(comment.length));
  const bracketsEnd = inBrackets
    ? gap.length
    : closesBracket
      ? Math.max(gap.lastIndexOf(']'), gap.lastIndexOf('}'))
      : 0;
  if (closesBracket && !inBrackets && end < text.length && !/[\n:]/.test(gap.slice(bracketsEnd))) {
    throw new SyntaxFault(start + bracketsEnd + 1, 'only a comment may follow this bracket on its line');
  }
  const blankUntil = gap.search(/\S|$/);
  for (const { 0: lead, index } of gap.matchAll(INDENTING_TAB)) {
    const tab = index + lead.length - 1;
    const allowed = plainColumn !== undefined && tab < blankUntil ? tab - index - 1 > plainColumn : index < bracketsEnd;
    if (!allowed) throw new SyntaxFault(start + tab, TAB_FAULT);
  }
}

/** kubectl cannot tell a block's indentation from a first line that starts with a tab. */
function checkFirstLine(text: string, { valueStart, valueEnd }: ScalarEvent): void {
  const lead = /^[ \n]*\t/.exec(text.slice(valueStart, valueEnd))?.[0];
  if (!lead) return;
  const header = text.slice(text.lastIndexOf('\n', valueStart - 2) + 1, valueStart);
  if (!/[|>][-+]?\d/.test(header)) throw new SyntaxFault(valueStart + lead.length - 1, TAB_FAULT);
}

function checkScalar(text: string, { style, fast, valueStart, valueEnd }: ScalarEvent, inBrackets: boolean): void {
  if (style === SCALAR_STYLE.PLAIN && inBrackets && text.slice(valueStart, valueEnd).includes('?')) {
    throw new SyntaxFault(valueStart, 'inside brackets, a value with a question mark needs quotes');
  }
  COLON_AHEAD.lastIndex = valueEnd;
  const isKey =
    inBrackets && COLON_AHEAD.test(text) && !text.slice(Math.max(0, valueStart - 3), valueStart).includes('?');
  if (isKey && text.slice(valueStart, COLON_AHEAD.lastIndex).includes('\n')) {
    throw new SyntaxFault(valueStart, 'a key and its colon must be on one line; is a comma missing?');
  }
  if (style !== SCALAR_STYLE.DOUBLE_QUOTED || fast) return;
  for (const { 1: refused, index } of text.slice(valueStart, valueEnd).matchAll(/\\(?:(\/|u[dD][89a-fA-F])|.)/g)) {
    if (refused)
      throw new SyntaxFault(valueStart + index, 'kubectl takes this escape sequence in JSON but not in YAML');
  }
}
