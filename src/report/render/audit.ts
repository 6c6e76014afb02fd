import { basename } from 'node:path';
import type { Finding, Report } from '../report.ts';
import { groupBy, unique } from '../../shared/collections.ts';
import { listOf } from '../../shared/text.ts';
import { joinBlocks, renderCommand, renderCounts, renderUnchecked } from './footer.ts';
import { renderTable, type Column } from './table.ts';
import { commandFor, shortWorkload, type View } from './view.ts';

/** From this many, one container's findings of one rule share a row. */
const MANY = 3;

type Row = readonly [Finding, ...Finding[]];

/** The discrepancy table, the counts, what went unchecked, and the next command. */
export function renderAudit(report: Report, view: View): string {
  const { findings } = report;
  const [worst] = findings;
  const fixable = findings.find(isMarked);
  const next = [
    renderCounts(report, view),
    renderUnchecked(report, view, true),
    fixable && renderCommand('* has a patch:', commandFor('fix', fixable, view), view),
    worst && worst.severity !== 'info' && renderCommand('next:', commandFor('explain', worst, view), view),
  ];
  return joinBlocks([
    worst && renderTable(columnsFor(findings, view), rowsOf(findings, view), view),
    next.filter(Boolean).join('\n'),
  ]);
}

function isMarked({ fixable, severity }: Finding): boolean {
  return fixable && severity !== 'info';
}

function rowsOf(findings: readonly Finding[], view: View): Row[] {
  const alike = groupBy(findings, (f) =>
    [f.severity, f.namespace, f.workload, f.container, f.rule, f.location?.file].join('\0'),
  );
  return [...alike.values()].flatMap((group): Row[] =>
    group.length >= MANY && !view.wide ? [group] : group.map((finding) => [finding]),
  );
}

function columnsFor(findings: readonly Finding[], view: View): Column<Row>[] {
  const shared = (row: Row, value: (finding: Finding) => string | undefined): string => {
    const [first = '-', ...others] = unique(row.map(value));
    return others.length > 0 ? `${first} +${others.length}` : first;
  };
  const spansNamespaces = findings.some(({ namespace }) => namespace !== findings[0]?.namespace);
  const spansFiles = findings.some(({ location }) => location?.file !== findings[0]?.location?.file);
  const workload = ([first, ...others]: Row): string => {
    const pods = others.length > 0 ? unique([first, ...others].flatMap((finding) => finding.pods)) : first.pods;
    const name = `${shortWorkload(first.workload)}${spansNamespaces && !view.wide ? ` -n ${first.namespace}` : ''}`;
    return pods.length > 1 ? `${name} (${pods.length} pods)` : name;
  };
  const extra: Column<Row>[] = [
    { title: 'NODES', cell: ([{ nodes }]) => listOf(nodes) || '-' },
    ...(findings.some(({ location }) => location)
      ? [{ title: 'FILE', cell: ([{ location: at }]: Row) => (at ? `${at.file}:${at.line}:${at.column}` : '-') }]
      : []),
  ];
  return [
    { title: 'SEVERITY', cell: ([{ severity }]) => severity, style: ([{ severity }]) => severity },
    ...(view.wide ? [{ title: 'NAMESPACE', cell: ([{ namespace }]: Row) => namespace }] : []),
    { title: 'WORKLOAD', cell: workload, heading: workload, comfortable: 22 },
    {
      title: 'CONTAINER',
      cell: ([{ container }]) => container ?? '-',
      heading: ([{ container, location }]) =>
        [container, spansFiles && location && `(${basename(location.file)})`].filter(Boolean).join(' '),
      comfortable: 14,
    },
    { title: 'PATH', cell: (row) => shared(row, ({ path }) => path), comfortable: 22 },
    { title: 'DECLARED', cell: (row) => shared(row, ({ declared }) => declared), comfortable: 8 },
    { title: 'ACTUAL', cell: (row) => shared(row, ({ actual }) => actual), comfortable: 12 },
    { title: 'RULE', cell: (row) => `${row[0].rule}${row.some(isMarked) ? '*' : ''}` },
    ...(view.wide ? extra : []),
  ];
}
