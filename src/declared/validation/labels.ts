import type { V1LabelSelector } from '@kubernetes/client-node';
import { isLabelKey, isLabelValue } from '../names.ts';
import type { Scope } from './scope.ts';

export function checkLabel(scope: Scope, key: string, values: readonly string[]): void {
  const bad = isLabelKey(key) ? values.find((value) => !isLabelValue(value)) : key;
  if (bad === undefined) return;
  scope.fault(
    `has "${bad}", which is not allowed there`,
    'use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
  );
}

export function checkLabels(scope: Scope, labels: Readonly<Record<string, string>> = {}): void {
  for (const [key, value] of Object.entries(labels)) checkLabel(scope, key, [value]);
}

export function checkSelector(scope: Scope, { matchLabels, matchExpressions = [] }: V1LabelSelector = {}): void {
  checkLabels(scope.at('matchLabels'), matchLabels);
  for (const [index, requirement] of matchExpressions.entries()) {
    const key = requirement.key ?? '';
    const operator = requirement.operator ?? '';
    const values = requirement.values ?? [];
    const at = scope.at('matchExpressions', index);
    checkLabel(at, key, scope.since('1.27') ? values : []);
    at.at('operator').oneOf(operator, ['In', 'NotIn', 'Exists', 'DoesNotExist']);
    if (operator === 'In' || operator === 'NotIn') at.require(requirement, 'values');
    else if (values.length > 0) at.at('values').fault(`is set, though ${operator} takes none`, 'remove the values');
  }
}
