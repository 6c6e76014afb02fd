import Table from 'cli-table3';
import { printable } from '../shared/text.ts';
import { widthOf, wrap } from './text.ts';
import { paint, type View } from './view.ts';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => string;
  /** The width below which it is narrowed only as a last resort. Without one, it is never narrowed. */
  readonly comfortable?: number;
  readonly style?: (row: Row) => Parameters<typeof paint>[1] | undefined;
}

const GAP = 2;
const NARROWEST = 8;
/** cli-table3 takes more than linear time, so a long table is drawn in slices. */
const ROWS_IN_SLICE = 50;
const BORDER_PARTS = [
  ...['top', 'top-mid', 'top-left', 'top-right', 'bottom', 'bottom-mid', 'bottom-left', 'bottom-right'],
  ...['left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid', 'middle'],
];
const NO_BORDERS = Object.fromEntries(BORDER_PARTS.map((part) => [part, '']));

/** Cells wrap to fit the view, and are never cut off. A wide view does not wrap. */
export function renderTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[], view: View): string {
  const texts = rows.map((row) => columns.map(({ cell }) => printable(cell(row))));
  const widths = columns.map(({ title }, index) =>
    texts.reduce((most, cells) => Math.max(most, widthOf(cells[index] ?? '')), title.length),
  );
  if (!view.wide) narrow(widths, columns, view.width - GAP * (columns.length - 1));

  const body = rows.map((row, rowIndex) =>
    columns.map(({ style }, index) => {
      const text = wrap(texts[rowIndex]?.[index] ?? '', widths[index] ?? 0).join('\n');
      const name = style?.(row);
      return name ? paint(view, name, text) : text;
    }),
  );
  const all = [columns.map(({ title }) => paint(view, 'strong', title)), ...body];
  const slices: string[] = [];
  for (let start = 0; start < all.length; start += ROWS_IN_SLICE) {
    const table = new Table({
      chars: NO_BORDERS,
      colWidths: widths.map((width) => width + GAP),
      style: { 'padding-left': 0, 'padding-right': GAP, head: [], border: [], compact: true },
    });
    table.push(...all.slice(start, start + ROWS_IN_SLICE));
    slices.push(table.toString().replace(/ +$/gm, ''));
  }
  return slices.join('\n');
}

/** Takes each character from the column that has the most to spare. */
function narrow<Row>(widths: number[], columns: readonly Column<Row>[], room: number): void {
  for (let excess = widths.reduce((sum, width) => sum + width, 0) - room; excess > 0; excess--) {
    const spare = columns.map(({ title, comfortable }, index) => {
      const width = widths[index] ?? 0;
      return comfortable === undefined || width <= Math.max(NARROWEST, title.length) ? 0 : width / comfortable;
    });
    const most = Math.max(...spare);
    if (most === 0) return;
    const index = spare.indexOf(most);
    widths[index] = (widths[index] ?? 0) - 1;
  }
}
