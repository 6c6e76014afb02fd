import { describe, expect, it } from 'vitest';
import { parseReport } from '../support/report.ts';
import { pod, run, WITH } from './support.ts';

describe('exit codes', () => {
  it.each([
    ['nothing', '--strict --fail-on=info', 0],
    ['info', '--fail-on=warning', 0],
    ['info', '--fail-on=info', 1],
    ['warning', '-otable', 0],
    ['warning', '--fail-on=warning --severity=error', 1],
    ['error', '-otable', 1],
    ['error', '-osarif', 1],
    ['error', '--fail-on=never', 0],
    ['error', '--ignore=subpath-missing', 0],
    ['error', '--ignore=subpath-missing:app:/data/', 0],
    ['error', '--ignore=subpath-missing:other', 1],
    ['unchecked', '-otable', 0],
    ['unchecked', '--strict', 3],
    ['unchecked', '--strict --fail-on=never', 3],
  ])('%s with %s is %i', async (worst, flags, code) => {
    for (const command of ['audit', 'explain'])
      expect((await run(`${command} -f - ${flags}`, WITH[worst])).code).toBe(code);
  });

  it('puts a finding before something unchecked, and refused input before both', async () => {
    const objects = [...WITH.error, ...WITH.unchecked];
    expect((await run('audit -f - --strict', objects)).code).toBe(1);
    const refused = await run('audit -f - -f /nonexistent/app.yaml --strict -ojson', objects);
    expect(refused.code).toBe(2);
    expect(parseReport(refused).summary.error).toBe(1);
  });
});

describe('--severity', () => {
  it.each([
    ['--severity=info', ['error', 'warning', 'info']],
    ['--severity=error', ['error']],
    ['--severity=error --fail-on=warning', ['error', 'warning']],
  ])('%s shows %j, and counts all', async (flags, shown) => {
    const report = parseReport(await run(`audit -f - -ojson ${flags}`, [...WITH.error, WITH.warning[1], WITH.info[1]]));
    expect(report.findings.map(({ severity }) => severity)).toEqual(shown);
    expect(report.summary).toMatchObject({ error: 1, warning: 1, info: 1 });
  });
});

describe('versions and gates', () => {
  const explain = (flags: string) => run(`explain -f - -ojson ${flags}`, WITH.info);

  it.each([
    ['--kube-version 1.9.3', 'rw'],
    ['--kube-version 1.9', 'ro'],
    ['--kube-version v1.9.3-gke.1', 'rw'],
    ['--kube-version 1.10 --feature-gates ReadOnlyAPIDataVolumes=false', 'rw'],
    ['--kube-version 1.10 --feature-gates Other=true,ReadOnlyAPIDataVolumes=false,', 'rw'],
    [
      '--kube-version 1.10 --feature-gates ReadOnlyAPIDataVolumes=false --feature-gates ReadOnlyAPIDataVolumes=true',
      'ro',
    ],
  ])('%s makes a ConfigMap %s', async (flags, effective) => {
    const result = await explain(flags);
    expect(result.stderr).toBe('');
    expect(parseReport(result).mounts).toMatchObject([{ effective }]);
  });

  it.each([
    ['--kube-version 1.30 --feature-gates ReadOnlyAPIDataVolumes=false', /no effect on kubelet 1.30; .*1.9.4 to 1.11/],
    ['--kube-version 1.99', /1.99 may differ/],
  ])('%s gets a notice', async (flags, notice) => {
    const result = await explain(flags);
    expect(result.stderr).toMatch(notice);
    expect(parseReport(result).mounts).toMatchObject([{ effective: 'ro' }]);
  });
});

it('counts what the annotation silences, and notices a rule that does not exist', async () => {
  const annotations = { 'kubectl-mounts/ignore': 'shadowed-path:app, gone' };
  const result = await run('audit -f - -ojson', [pod('web', undefined, { mountPath: '/usr' }, { annotations })]);
  expect(parseReport(result)).toMatchObject({ findings: [], summary: { ignored: 1 } });
  expect(result.stderr).toContain('"gone", which is no rule');
});
