import type { FixPlan, Unmended } from '../../fix/plan.ts';
import { helpOf } from '../help.ts';
import type { Diagnosis } from '../../rules/rule.ts';
import { plural } from '../../shared/text.ts';
import { stepsToApply } from './patch-commands.ts';
import { patchYaml } from './patch-yaml.ts';
import { paragraph } from './text.ts';

export interface FixView {
  /** Those that choose the cluster, for the command that applies the patch. Not quoted. */
  readonly kubectlFlags: readonly string[];
  readonly width: number;
  /** For the patch's comments, which go to another stream than the rest. */
  readonly patchWidth: number;
}

/** The patch is all that goes to stdout, so that it can be saved or piped. */
export function renderFix(plan: FixPlan, view: FixView): { stdout: string; stderr: string } {
  const { change, left } = plan;
  const blocks = [...summary(plan, view), ...left.map((each) => unmended(each, view.width))];
  return {
    stdout: change
      ? patchYaml(
          change.patch,
          `A strategic merge patch for ${change.target.kind}/${change.target.name}.`,
          view.patchWidth,
        )
      : '',
    stderr: `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`,
  };
}

/** What editing a manifest does for one workload. `declined` says why its patch could not be written. */
export function renderEdit(
  label: string,
  { change, mended, left }: FixPlan,
  declined: string | undefined,
  width: number,
): string {
  const lines = [
    paragraph('', `${label}:`, width),
    ...mended.map((diagnosis) => headline(diagnosis, declined ? '' : 'mends ', width)),
    ...(declined
      ? [paragraph('  not edited: ', `${declined}; without --write and --diff, fix prints a patch`, width)]
      : (change?.costs ?? []).map((cost) => paragraph('  cost: ', cost, width))),
    ...left.flatMap((each) => unmended(each, width)),
  ];
  return `${lines.join('\n')}\n`;
}

function summary({ change, mended, left }: FixPlan, { kubectlFlags, width }: FixView): string[][] {
  const prose = (text: string): string => paragraph('', text, width);
  if (!change) {
    return left.length > 0
      ? [[prose(`There is no patch for ${plural(left.length, 'finding')}:`)]]
      : [[prose('Nothing to fix. Findings of info severity are left alone unless --rule names them.')]];
  }
  const { target, costs } = change;
  const unrecorded =
    'nothing records how this pod was written, so check that its manifest has the containers and mounts that the patch names';
  return [
    [
      prose(`The patch mends ${plural(mended.length, 'finding')}:`),
      ...mended.map((diagnosis) => headline(diagnosis, '  ', width)),
      ...costs.map((cost) => paragraph('  cost: ', cost, width)),
      ...(target.reconstructed ? [paragraph('  note: ', unrecorded, width)] : []),
    ],
    // A command is never wrapped, so that it can be pasted.
    stepsToApply(target, kubectlFlags).flatMap(({ text, command }) => [
      prose(text),
      ...(command?.split('\n').map((line) => `  ${line}`) ?? []),
    ]),
    ...(left.length > 0 ? [[prose(`It leaves ${plural(left.length, 'finding')}:`)]] : []),
  ];
}

function headline({ severity, rule, message }: Diagnosis, indent: string, width: number): string {
  return paragraph(`${indent}${severity}[${rule.id}]: `, message, width, indent.length + 4);
}

function unmended({ diagnosis, nodes, obstacle }: Unmended, width: number): string[] {
  const help = helpOf(diagnosis, nodes);
  return [
    headline(diagnosis, '', width),
    paragraph('  no patch: ', obstacle, width),
    ...(help ? [paragraph('  help: ', help, diagnosis.onNode ? Infinity : width)] : []),
  ];
}
