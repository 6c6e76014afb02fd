import Table from 'cli-table3';
import { uniqueBy } from '../../shared/collections.ts';
import { printable } from '../../shared/text.ts';
import { paragraph, widthOf, wrap } from './text.ts';
import { paint, type View } from './view.ts';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => string;
  /** The width below which it is narrowed only as a last resort. Without one, it is never narrowed. */
  readonly comfortable?: number;
  /** Where the table is too wide, such columns turn into a line above each run of rows. */
  readonly heading?: (row: Row) => string;
  readonly style?: (row: Row) => Parameters<typeof paint>[1] | undefined;
}

const GAP = 2;
const INDENT = '  ';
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
  const flat = layOut(columns, rows, view, view.width);
  const lifted = columns.filter(({ heading }) => heading);
  if (!flat.cramped || lifted.length === 0)
    return [[titlesOf(columns, view)], ...slices(flat.body)].map((cells) => draw(cells, flat.widths)).join('\n');

  const rest = columns.filter(({ heading }) => !heading);
  const { widths, body } = layOut(rest, rows, view, view.width - INDENT.length);
  const indented = (cells: string[][]): string => draw(cells, widths).replace(/^/gm, INDENT);
  const lines = [paint(view, 'strong', lifted.map(({ title }) => title).join(', ')), indented([titlesOf(rest, view)])];
  const headings = rows.map((row) =>
    lifted
      .map(({ heading }) => heading?.(row))
      .filter(Boolean)
      .join(', '),
  );
  for (const [index, text] of drawRows(body, indented).entries()) {
    if (headings[index] !== headings[index - 1])
      lines.push(paint(view, 'strong', paragraph('', headings[index] ?? '', view.width)));
    lines.push(text);
  }
  return lines.join('\n');
}

/** The text of each row. Without their headings many rows are alike, and those are drawn once. */
function drawRows(body: string[][], drawSlice: (cells: string[][]) => string): string[] {
  const keyOf = (cells: string[]): string => cells.join('\t');
  const distinct = uniqueBy(body, keyOf);
  const lines = slices(distinct).flatMap((cells) => drawSlice(cells).split('\n'));
  const texts = new Map<string, string>();
  let next = 0;
  for (const cells of distinct) {
    const height = Math.max(...cells.map((cell) => cell.split('\n').length));
    texts.set(keyOf(cells), lines.slice(next, next + height).join('\n'));
    next += height;
  }
  return body.map((cells) => texts.get(keyOf(cells)) ?? '');
}

function titlesOf<Row>(columns: readonly Column<Row>[], view: View): string[] {
  return columns.map(({ title }) => paint(view, 'strong', title));
}

function slices(body: string[][]): string[][][] {
  return Array.from({ length: Math.ceil(body.length / ROWS_IN_SLICE) }, (_, index) =>
    body.slice(index * ROWS_IN_SLICE, (index + 1) * ROWS_IN_SLICE),
  );
}

function draw(cells: string[][], widths: readonly number[]): string {
  const table = new Table({
    chars: NO_BORDERS,
    colWidths: widths.map((width) => width + GAP),
    style: { 'padding-left': 0, 'padding-right': GAP, head: [], border: [], compact: true },
  });
  table.push(...cells);
  return table.toString().replace(/ +$/gm, '');
}

function layOut<Row>(columns: readonly Column<Row>[], rows: readonly Row[], view: View, room: number) {
  const texts = columns.map(({ cell }) => rows.map((row) => printable(cell(row))));
  const limits = widthsFor(columns, texts, view.wide ? Infinity : room);
  const wrapped = texts.map((cells, index) => cells.map((text) => wrap(text, limits[index] ?? 0)));
  const widths = columns.map(({ title }, index) => widest(title, wrapped[index]?.flat() ?? []));
  const isBroken = (lines: readonly string[] | undefined): boolean => (lines?.length ?? 0) > 1;
  const brokenRows = rows.filter((_, row) => wrapped.some((cells) => isBroken(cells[row]))).length;
  return {
    widths,
    cramped:
      brokenRows > Math.max(2, rows.length / 3) ||
      columns.some(({ heading }, index) => heading && wrapped[index]?.some(isBroken)),
    get body(): string[][] {
      return rows.map((row, rowIndex) =>
        columns.map(({ style }, index) => {
          const [text, name] = [wrapped[index]?.[rowIndex]?.join('\n') ?? '', style?.(row)];
          return name ? paint(view, name, text) : text;
        }),
      );
    },
  };
}

/** Takes each character from the column that has the most to spare, and breaks words last. */
function widthsFor<Row>(columns: readonly Column<Row>[], texts: readonly string[][], room: number): number[] {
  const longest = (split: (text: string) => string[]): number[] =>
    columns.map(({ title }, index) => widest(title, [...new Set(texts[index])].flatMap(split)));
  const widths = longest((text) => [text]);
  const excess = (): number => widths.reduce((sum, width) => sum + width + GAP, -GAP) - room;
  const narrowTo = (floors: readonly number[]): void => {
    while (excess() > 0) {
      const spare = columns.map(({ comfortable }, index) => {
        const width = widths[index] ?? 0;
        return comfortable === undefined || width <= (floors[index] ?? 0) ? 0 : width / comfortable;
      });
      const index = spare.indexOf(Math.max(...spare));
      if (spare[index] === 0) return;
      widths[index] = (widths[index] ?? 0) - 1;
    }
  };
  if (excess() > 0) narrowTo(longest((text) => text.split(/ |(?<=\/)/)));
  if (excess() > 0) narrowTo(columns.map(({ title }) => Math.max(NARROWEST, title.length)));
  return widths;
}

function widest(title: string, texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), title.length);
}
