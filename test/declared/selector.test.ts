import { expect, test } from 'vitest';
import {
  matchesNodeSelector,
  matchesSelector,
  nodeMatches,
  parseSelector,
  selectorToString,
} from '../../src/declared/selector.ts';
import { UserError } from '../../src/shared/errors.ts';
import { BAD_SELECTORS, LABELS, SELECTORS } from './selector-cases.ts';

test.each(SELECTORS)('%j matches: %s', (text, matches) => {
  const selector = parseSelector(text);
  expect(matchesSelector(selector, LABELS)).toBe(matches);
  expect(parseSelector(selectorToString(selector))).toEqual(selector);
});

test.each(BAD_SELECTORS)('%j is refused', (text) => {
  expect(() => parseSelector(text)).toThrow(UserError);
});

test('a selector is written as kubectl takes it', () => {
  expect(selectorToString(parseSelector('a == b, c!=d, !e, f in (g, h)'))).toBe('a=b,c notin (d),!e,f in (g,h)');
});

test('an unknown operator matches nothing', () => {
  expect(matchesSelector({ matchExpressions: [{ key: 'a', operator: 'Is' }] }, undefined)).toBe(false);
});

const node = { name: 'node-1', labels: LABELS };
const byName = (name) => ({ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] });
const requiring = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});

test.each([
  [{}, true],
  [{ nodeName: 'node-2' }, false],
  [{ nodeName: 'node-1', nodeSelector: { app: 'web' } }, true],
  [{ nodeName: 'node-1', nodeSelector: { app: 'db' } }, false],
  [requiring(byName('node-2'), byName('node-1')), true],
  [requiring({ ...byName('node-1'), matchExpressions: [{ key: 'size', operator: 'Lt', values: ['3'] }] }), false],
  [requiring({}), false],
])('a pod with %j may run on the node: %s', (spec, matches) => {
  expect(nodeMatches(spec, node)).toBe(matches);
});

test('a node selector with no terms matches no node', () => {
  expect(matchesNodeSelector({}, node)).toBe(false);
});
