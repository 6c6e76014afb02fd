import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { SyntaxFault } from '../fault.ts';
import { TAB_FAULT } from './events.ts';

// oxlint-disable-next-line no-control-regex
export const CONTROL_CHARACTER = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
const INDENTING_TAB = /\n *(?:- +)*-?\t/g;

/** Refuses what YAML 1.2 allows and kubectl does not. */
export function checkStrictness(text: string, events: readonly Event[]): void {
  const control = text.search(CONTROL_CHARACTER);
  if (control >= 0) throw new SyntaxFault(control, 'a control character is not allowed in YAML');

  /** For each open collection, its column; undefined for one in brackets. */
  const columns: (number | undefined)[] = [];
  const hasTabs = text.includes('\t');
  let gapStart = 0;
  let afterBracket = false;
  /** After a plain scalar, kubectl skips tabs that lie to the right of its collection's column. */
  let plainColumn: number | undefined;
  const inBrackets = (): boolean => columns.length > 0 && columns.at(-1) === undefined;
  const passGap = (end: number, next: number): void => {
    if (hasTabs && !inBrackets()) checkGap(text.slice(gapStart, end), gapStart, afterBracket, plainColumn);
    gapStart = next;
    afterBracket = false;
    plainColumn = undefined;
  };

  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      afterBracket ||= inBrackets();
      columns.pop();
      continue;
    }
    if (event.anchorStart >= 0 && !/^[\w-]+$/.test(text.slice(event.anchorStart, event.anchorEnd))) {
      throw new SyntaxFault(event.anchorStart - 1, 'the name of an anchor takes only letters, digits, "-" and "_"');
    }
    if (event.type === EVENT_ID.ALIAS) {
      passGap(event.anchorStart, event.anchorEnd);
    } else if (event.type !== EVENT_ID.SCALAR) {
      const flow = event.style === COLLECTION_STYLE.FLOW;
      if (flow) passGap(event.start, event.start);
      columns.push(flow ? undefined : event.start - text.lastIndexOf('\n', event.start) - 1);
    } else if (event.valueStart >= 0) {
      checkScalar(text, event, inBrackets());
      const block = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
      passGap(event.valueStart, block ? event.valueEnd - 1 : event.valueEnd);
      if (event.style === SCALAR_STYLE.PLAIN) plainColumn = columns.at(-1);
    }
  }
  passGap(text.length, text.length);
}

function checkGap(gap: string, start: number, afterBracket: boolean, plainColumn: number | undefined): void {
  const closed = afterBracket
    ? gap.replace(/#.*/g, (comment) => ' '.repeat(comment.length)).search(/[\]}][^\]}]*$/)
    : 0;
  const blankUntil = gap.search(/\S|$/);
  for (const { 0: lead, index } of gap.matchAll(INDENTING_TAB)) {
    const tab = index + lead.length - 1;
    const skipped = plainColumn !== undefined && tab < blankUntil && tab - index - 1 > plainColumn;
    if (index >= closed && !skipped) throw new SyntaxFault(start + tab, TAB_FAULT);
  }
}

function checkScalar(text: string, { style, fast, valueStart, valueEnd }: ScalarEvent, inBrackets: boolean): void {
  if (style === SCALAR_STYLE.PLAIN && inBrackets && text.slice(valueStart, valueEnd).includes('?')) {
    throw new SyntaxFault(valueStart, 'inside brackets, a value with a question mark needs quotes');
  }
  if (style !== SCALAR_STYLE.DOUBLE_QUOTED || fast) return;
  for (const { 1: refused, index } of text.slice(valueStart, valueEnd).matchAll(/\\(?:(\/|u[dD][89a-fA-F])|.)/g)) {
    if (refused)
      throw new SyntaxFault(valueStart + index, 'kubectl takes this escape sequence in JSON but not in YAML');
  }
}
