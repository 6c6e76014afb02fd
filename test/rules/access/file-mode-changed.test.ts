import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { findingsOf } from '../support/findings.ts';
import { pod } from '../support/objects.ts';

const secret = (defaultMode, security) =>
  explainManifests([pod({ secret: { secretName: 'keys', defaultMode } }, { mount: { readOnly: true }, security })]);

it('notes that fsGroup makes 0400 into 0440', async () => {
  expect((await secret(0o400, { fsGroup: 2000 })).findings).toMatchObject([
    { rule: 'file-mode-changed', severity: 'info', declared: '0400', actual: '0440' },
  ]);
});

it.each([
  [0o440, { fsGroup: 2000 }],
  [undefined, { fsGroup: 2000 }],
  [0o400, {}],
])('passes the mode %s with %j', async (mode, security) => {
  expect(findingsOf(await secret(mode, security))).toEqual([]);
});
