import { renderAudit } from '../report/render/audit.ts';
import { renderJson, renderYaml } from '../report/render/data.ts';
import { renderExplanation } from '../report/render/explain.ts';
import { toSarif } from '../report/render/sarif.ts';
import { isAtLeast, SEVERITIES } from '../rules/rule.ts';
import type { Request } from '../engine/request.ts';
import { plannedDebugPods, run, type Outcome } from '../engine/run.ts';
import { FAIL_LEVELS, REPORT_FORMATS } from './commands.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { choose } from './parse.ts';
import type { Session } from './session.ts';

/** `explain` and `audit`. */
export async function reportCommand(request: Request, session: Session): Promise<number> {
  const { options } = session;
  const failOn = choose('--fail-on', options.text('fail-on') ?? 'error', FAIL_LEVELS);
  const floor = choose('--severity', options.text('severity') ?? 'info', SEVERITIES);
  const outcome = await run(request, session);
  const { report, refusals } = outcome;

  // A finding that sets the exit code is never hidden.
  const findings = report.findings.filter(
    ({ severity }) => isAtLeast(severity, floor) || (failOn !== 'never' && isAtLeast(severity, failOn)),
  );
  const text = await render({ ...outcome, report: { ...report, findings } }, request, session);
  session.reportRefusals(refusals);
  session.print(text);
  return refusals.length > 0 ? EXIT.couldNotRun : exitCodeOf(report, failOn, options.has('strict'));
}

async function render(outcome: Outcome, { scope }: Request, { options, view }: Session): Promise<string> {
  const { report, refusals } = outcome;
  switch (choose('-o', options.text('output') ?? 'table', REPORT_FORMATS)) {
    case 'json':
      return renderJson(report);
    case 'yaml':
      return renderYaml(report);
    case 'sarif':
      return renderJson(toSarif(report, refusals));
    default:
      if (refusals.length > 0 && report.summary.pods === 0) return '';
      return scope.audit ? renderAudit(report, view) : renderExplanation(outcome, view);
  }
}

export async function printProbeCommand(request: Request, session: Session): Promise<number> {
  const { pods, refusals } = await plannedDebugPods(request, session);
  session.reportRefusals(refusals);
  if (pods.length === 0) session.status.notice('No debug pod would be created.');
  if (session.options.text('output') === 'json')
    session.print(renderJson({ apiVersion: 'v1', kind: 'List', items: pods }));
  else session.print((await Promise.all(pods.map(renderYaml))).join('---\n'));
  return refusals.length > 0 ? EXIT.couldNotRun : EXIT.ok;
}
