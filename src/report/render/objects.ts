import type { ChainLink, ClaimReport, ObjectReport } from '../report.ts';
import { renderTable, type Column } from './table.ts';
import { paragraph } from './text.ts';
import { paint, type View } from './view.ts';

const STYLES = { ok: 'good', waiting: 'warning', broken: 'error', unknown: 'warning' } as const;

export function renderObject({ kind, namespace, name, notes }: ObjectReport, view: View): string {
  const heading = paragraph('', `${kind} ${[namespace, name].filter(Boolean).join('/')}`, view.width);
  return [paint(view, 'strong', heading), ...notes.map((note) => paragraph('  ', note, view.width, 4))].join('\n');
}

/** From the pod to the driver, with a mark where it breaks. */
export function renderChain({ namespace, name, chain }: ClaimReport, view: View): string {
  const columns: Column<ChainLink>[] = [
    { title: '  LINK', cell: ({ link, state }) => `${state === 'broken' ? '>' : ' '} ${link}` },
    { title: 'NAME', cell: (link) => link.name ?? '-', comfortable: 24 },
    {
      title: 'STATE',
      cell: ({ state }) => (state === 'broken' ? 'BROKEN' : state),
      style: ({ state }) => STYLES[state],
    },
    { title: 'DETAIL', cell: ({ detail }) => detail, comfortable: 44 },
  ];
  return `${paint(view, 'strong', paragraph('', `Claim ${namespace}/${name}`, view.width))}\n${renderTable(columns, chain, view)}`;
}
