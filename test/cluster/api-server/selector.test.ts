import { beforeAll, expect, test } from 'vitest';
import { parseSelector, selectorToString } from '../../../src/declared/selector.ts';
import { BAD_SELECTORS, LABELS, SELECTORS } from '../../declared/selector-cases.ts';
import { sharedLab } from '../support/lab.ts';

const lab = sharedLab();
let namespace;
beforeAll(async () => {
  namespace = await lab.namespace('selector');
  await lab.apply(namespace, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'labelled', labels: LABELS } });
});

const select = (text) =>
  lab.run(['get', `--raw=/api/v1/namespaces/${namespace}/configmaps?labelSelector=${encodeURIComponent(text)}`]);

test.each(SELECTORS)('%j matches on the API server too: %s', async (text, matches) => {
  for (const form of new Set([text, selectorToString(parseSelector(text))])) {
    const { items } = JSON.parse((await select(form)).stdout);
    expect(items.some(({ metadata }) => metadata.name === 'labelled')).toBe(matches);
  }
});

test.each(BAD_SELECTORS)('%j is refused by the API server too', async (text) => {
  expect((await select(text)).stderr).toContain('BadRequest');
});
