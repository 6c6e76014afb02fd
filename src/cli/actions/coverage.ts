import { selectorToString } from '../../declared/selector.ts';
import type { Request } from '../../engine/request.ts';
import type { Coverage, Report } from '../../report/report.ts';
import type { Session } from '../session.ts';

/** The report, saying near its top what it covers. */
export function withCoverage(report: Report, { scope, files }: Request, { cluster }: Session): Report {
  const targets = scope.targets.map(({ kind, name }) => [kind, name].filter(Boolean).join('/'));
  const coverage: Coverage = {
    context: cluster?.context,
    files: files && [...files.inputs.map((name) => (name === '-' ? '<stdin>' : name)), ...files.overlays],
    namespace: scope.allNamespaces ? undefined : (scope.namespace ?? (files ? undefined : cluster?.namespace)),
    targets: targets.length > 0 ? targets : undefined,
    selector: scope.selector && selectorToString(scope.selector),
  };
  const { apiVersion, kind, ...rest } = report;
  return { apiVersion, kind, scope: coverage, ...rest };
}
