import type { Report } from '../../../src/report/report.ts';

/** `RULE SEVERITY PATH` for each finding, or for each of one rule. The info that any failing pod gets is left out of all. */
export function findingsOf({ findings }: Report, only?: string) {
  return findings
    .filter(({ rule, severity }) => (only ? rule === only : rule !== 'unexplained-failure' || severity !== 'info'))
    .map(({ rule, severity, path }) => [rule, severity, path].filter(Boolean).join(' '));
}

/** All that the first finding of a rule says to people. */
export function textOf({ findings }: Report, rule: string) {
  const finding = findings.find((candidate) => candidate.rule === rule);
  if (!finding) throw new Error(`there is no finding of ${rule}`);
  return [finding.message, ...finding.notes, finding.help].join('\n');
}

/** The reasons for which a rule went unchecked. */
export function uncheckedOf({ unchecked }: Report, rule: string) {
  return [...new Set(unchecked.filter(({ rules }) => rules.includes(rule)).map(({ reason }) => reason))];
}
