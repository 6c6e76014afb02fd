import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mutationsOf, POD, readText } from './support.ts';

const VALUE = 'aHVudGVyMg00';
const SECRET = `apiVersion: v1
kind: Secret
metadata:
  name: s
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"${VALUE}"}}'
type: Opaque
data:
  a: ${VALUE}
stringData:
  b: ${VALUE}
`;
const secret = { apiVersion: 'v1', kind: 'Secret', data: { a: VALUE } };
const pod = { apiVersion: 'v1', kind: 'Pod', spec: {} };
const asItem = (text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;

/** All that a caller could come to print. */
async function everythingFrom(text) {
  const { manifests, refusals } = await readText(text);
  const lines = manifests.flatMap((manifest) =>
    text.split('\n').map((_, index) => manifest.sourceLine({ file: '<stdin>', line: index + 1, column: 1 })),
  );
  return { objects: manifests.map(({ object }) => object), refusals, lines };
}

test('a Secret keeps its keys and none of its values', async () => {
  expect((await everythingFrom(`${SECRET}other: {c: ${VALUE}}\n`)).objects).toEqual([
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, type: 'Opaque', data: { a: '', b: '' } },
  ]);
});

test.each([
  ['in the next document', `${POD}---\n${SECRET}`],
  ['in a List', `apiVersion: v1\nkind: List\nitems:\n${asItem(SECRET)}${asItem(POD)}`],
])('lines are still shown beside a Secret %s', async (_, text) => {
  const { lines } = await everythingFrom(text);
  expect(lines.join('\n')).toContain('mountPath: /etc/app');
  expect(lines.join('\n')).not.toContain(VALUE);
});

test.each([
  ['a List on one line', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [pod, secret] })],
  ['objects on one line', JSON.stringify(pod) + JSON.stringify(secret)],
  ['a broken object on the same line', JSON.stringify(pod) + JSON.stringify(secret).slice(0, -2)],
  ['a SecretList', JSON.stringify({ apiVersion: 'v1', kind: 'SecretList', items: [{ data: { a: VALUE } }] })],
  ['another object', JSON.stringify({ apiVersion: 'template.openshift.io/v1', kind: 'Template', objects: [secret] })],
  ['an escaped kind', JSON.stringify(pod) + JSON.stringify(secret).replace('Secret', '\\u0053ecret')],
  [
    'an anchor',
    `apiVersion: v1\nkind: List\nx: &v ${VALUE}\nitems:\n${asItem(POD)}- {apiVersion: v1, kind: Secret, data: {a: *v}}\n`,
  ],
  ['a tag', `${POD}---\n${SECRET}  c: !${VALUE}^ x\n`],
  ['a tag handle', `${POD}---\n${SECRET}  c: !${VALUE}!x y\n`],
  ['an alias', `${POD}---\n${SECRET}  c: *${VALUE}\n`],
  ['a key', `${POD}---\n${SECRET}  ${VALUE}: {}\n`],
  ['a Secret with no kind', `${POD}---\n${SECRET.replace('kind', 'Kind')}`],
  ['a document that runs into the next', `${SECRET}${POD}---\n${POD}`],
  ['a misspelt field', `${POD}---\n${SECRET}stringdata: {${VALUE}: ${VALUE}}\n`],
])('no value comes out through %s', async (_, text) => {
  const everything = await everythingFrom(text);
  expect(everything.objects.length).toBeGreaterThan(0);
  expect(JSON.stringify(everything)).not.toContain(VALUE);
});

test("no mutation of a Secret's values comes out", async () => {
  const cut = SECRET.indexOf('type:');
  await fc.assert(
    fc.asyncProperty(mutationsOf(SECRET.slice(cut)), async (tail) => {
      const { refusals, lines } = await everythingFrom(`${POD}---\n${SECRET.slice(0, cut)}${tail}`);
      expect(JSON.stringify([refusals, lines])).not.toContain(VALUE);
    }),
    { seed: 3, numRuns: 500 },
  );
});
