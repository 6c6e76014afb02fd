import type { Report } from '../report/report.ts';
import { isAtLeast, type Severity } from '../rules/rule.ts';

export const EXIT = { ok: 0, findings: 1, couldNotRun: 2, unchecked: 3 } as const;

export function exitCodeOf({ findings, unchecked }: Report, failOn: Severity | 'never', strict: boolean): number {
  const fresh = findings.filter(({ baseline }) => baseline !== 'unchanged');
  if (failOn !== 'never' && fresh.some(({ severity }) => isAtLeast(severity, failOn))) return EXIT.findings;
  return strict && unchecked.length > 0 ? EXIT.unchecked : EXIT.ok;
}
