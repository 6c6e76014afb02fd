import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { pod } from '../support/objects.ts';

const secret = (source, security?) =>
  explainManifests([pod({ secret: { secretName: 'keys', ...source } }, { mount: { readOnly: true }, security })]);

it.each([
  [400, '0620'],
  [440, '0670'],
  [444, '0674'],
  [500, '0764'],
])('warns that %d is %s', async (defaultMode, actual) => {
  expect((await secret({ defaultMode })).findings).toMatchObject([
    { rule: 'decimal-mode', severity: 'warning', actual },
  ]);
});

it("reads an item's own mode", async () => {
  expect(findingsOf(await secret({ items: [{ key: 'a', path: 'a', mode: 400 }] }))).toEqual([
    'decimal-mode warning /data',
  ]);
});

it.each([420, 256, 288, 384, 493, 511])('passes %d, as the API prints a good mode', async (defaultMode) => {
  expect(findingsOf(await secret({ defaultMode }))).toEqual([]);
});

it('absorbs file-mode-changed', async () => {
  const report = await secret({ defaultMode: 400 }, { fsGroup: 2000 });
  expect(findingsOf(report)).toEqual(['decimal-mode warning /data']);
  expect(textOf(report, 'decimal-mode')).toContain('file-mode-changed');
});
