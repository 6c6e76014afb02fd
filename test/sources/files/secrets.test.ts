import { expect, test } from 'vitest';
import { podOf, specWith } from '../../support/admission.ts';
import { cli } from '../../support/cli.ts';

const VALUE = 'c3dvcmRmaXNo';
const POD = podOf(
  specWith({
    volumes: [{ name: 'keys', secret: { secretName: 'keys', items: [{ key: 'absent', path: 'a' }] } }],
    volumeMounts: [{ name: 'keys', mountPath: '/keys' }],
  }),
);
const SECRET = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, data: { password: VALUE } };
const beside = (rest) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: keys\n${rest}\n---\n${JSON.stringify(POD)}\n`;
const COMMANDS = [
  ['explain'],
  ['fix', 'web'],
  ...['table', 'wide', 'json', 'yaml', 'sarif'].map((format) => ['audit', '-o', format]),
];

test.for([
  ['a sound Secret', beside(`data:\n  password: ${VALUE}`)],
  ['one on the same line as the finding', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [SECRET, POD] })],
  ['one copied into an annotation', beside(`  annotations:\n    applied: '${JSON.stringify(SECRET)}'`)],
  ['a misspelt kind', beside(`data:\n  password: ${VALUE}`).replace('Secret', 'secret')],
  ['a tab', beside(`data:\n\tpassword: ${VALUE}`)],
  ['a wrong type', beside(`data:\n  password: [${VALUE}]`)],
  ['a value in place of the map', beside(`data: ${VALUE}`)],
  ['a value as a key', beside(`data:\n  password: {${VALUE}: 1}`)],
  ['an open quote', beside(`data:\n  password: "${VALUE}`)],
  ['a value read as an alias', beside(`stringData:\n  password: *${VALUE}`)],
  ['a value read as a tag', beside(`stringData:\n  password: !${VALUE}! a`)],
  ['a template', beside(`stringData:\n  password: {{ "${VALUE}" | quote }}`)],
])('no value is printed for %s', async ([, stdin]) => {
  for (const command of COMMANDS) {
    const { stdout, stderr } = await cli([...command, '-f', '-'], { stdin });
    expect(stdout + stderr).toMatch(/\/keys|<stdin>|patch/);
    expect(stdout + stderr).not.toContain(VALUE);
  }
});
