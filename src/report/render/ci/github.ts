import type { Severity } from '../../../rules/rule.ts';
import { printable } from '../../../shared/text.ts';
import type { Refusal } from '../../../sources/files/read/manifest.ts';
import type { Report } from '../../report.ts';
import { renderCounts } from '../footer.ts';
import { findingLines, placeInRepository, uncheckedText, type FilePlace } from './for-ci.ts';
import type { View } from '../view.ts';

const LEVELS: Readonly<Record<Severity, string>> = { error: 'error', warning: 'warning', info: 'notice' };

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function renderGithub(report: Report, refusals: readonly Refusal[], view: View): string {
  const lines = [
    ...refusals.map((refusal) => command('error', 'refused input', [refusal.message], refusal)),
    ...report.findings.map((finding) =>
      command(LEVELS[finding.severity], finding.rule, findingLines(finding), finding.location),
    ),
    // A step shows only ten notices.
    ...(report.unchecked.length > 0 ? [command('notice', 'unchecked', report.unchecked.map(uncheckedText))] : []),
    renderCounts(report, { ...view, colour: false }),
  ];
  return `${lines.join('\n')}\n`;
}

function command(level: string, title: string, lines: readonly string[], place?: FilePlace): string {
  const { file, line, column: col } = place ? placeInRepository(place) : ({} as Partial<FilePlace>);
  const properties = Object.entries({ file, line, col, title }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escape(String(value)).replace(/[:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${properties.join(',')}::${lines.map(escape).join('%0A')}`;
}

function escape(text: string): string {
  return printable(text).replaceAll('%', '%25');
}
