import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CUSTOM_HEAD, EVERY_STYLE, mutationsOf, POD, readText } from './support.ts';
import { READ, REFUSED } from './yaml-cases.ts';

test.each(READ)('reads %j', async (yaml, v) => {
  const { manifests, refusals } = await readText(`${CUSTOM_HEAD}${yaml}\n`);
  expect(refusals).toEqual([]);
  expect(manifests.map(({ object }) => object.v)).toEqual([v]);
});

test.each(REFUSED)('refuses %j', async (yaml, line, cause) => {
  const { refusals } = await readText(`${CUSTOM_HEAD}${yaml}\n`);
  expect(refusals).toMatchObject([{ file: '<stdin>', line: line + 3, message: expect.stringMatching(cause) }]);
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['CRLF', POD.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\ufeff${POD}`],
  ['UTF-16 from PowerShell', utf16(POD.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', utf16(POD).swap16()],
  ['no last line feed', POD.trimEnd()],
  ['spaces at the ends of lines', POD.replaceAll('\n', '  \n')],
  ['empty documents', `${POD}---\n\n---\n# nothing\n---`],
])('a file with %s reads as the clean one', async (_, text) => {
  const [clean, saved] = [await readText(POD), await readText(text)];
  const path = ['spec', 'volumes', 0, 'configMap'];
  expect(saved.refusals).toEqual([]);
  expect(saved.manifests.map(({ object }) => object)).toEqual([clean.manifests[0].object]);
  expect(saved.manifests[0].locate(path)).toEqual(clean.manifests[0].locate(path));
});

test('a document that does not parse leaves the others readable', async () => {
  const { manifests, refusals } = await readText(`${POD}---\na: {{ b }}\n---\n${POD}`);
  expect(manifests).toHaveLength(2);
  expect(refusals).toMatchObject([{ line: 21, column: 4 }]);
});

test('__proto__ is a key like any other', async () => {
  const json = '{"apiVersion":"v1","kind":"ConfigMap","__proto__":{"x":1},"data":{"__proto__":null}}';
  const yaml = 'apiVersion: v1\nkind: ConfigMap\n__proto__:\n  x: 1\ndata: {<<: {__proto__: ""}}\n';
  for (const text of [json, yaml]) {
    const { object } = (await readText(text)).manifests[0];
    expect(object.x).toBeUndefined();
    expect(Object.entries(object.data)).toEqual([['__proto__', '']]);
  }
  expect({}.x).toBeUndefined();
});

describe('limits', () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]`).join('\n');
  const chain = Array.from({ length: 300 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}]`).join('\n');
  test.each([
    ['aliases', `${CUSTOM_HEAD}k0: &k0 x\n${bomb}`, /aliases expand/],
    ['depth through aliases', `${CUSTOM_HEAD}k0: &k0 x\n${chain}`, /nested more than 200/],
    ['depth in brackets', `${CUSTOM_HEAD}v: ${'['.repeat(50_000)}`, /nested more than 200/],
    ['depth in blocks', `${CUSTOM_HEAD}v:\n${'- '.repeat(50_000)}a`, /nested more than 200/],
    ['depth in JSON', `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`, /nested more than 200/],
    ['the size of YAML', `${CUSTOM_HEAD}v: ${'a'.repeat(17 << 20)}`, /larger than 16 MiB/],
    ['the size of JSON', `{"v": "${'a'.repeat(17 << 20)}"}`, /larger than 16 MiB/],
    ['volumes', `${POD}${'    - name: v\n'.repeat(999)}`, /more than 1,000 mounts or volumes/],
    ['binary data', Buffer.from([0x1f, 0x8b, 8, 0, 0xff]), /binary/],
  ])('on %s', async (_, text, cause) => {
    expect((await readText(text)).refusals).toMatchObject([{ message: expect.stringMatching(cause) }]);
  });

  test('a file is given up after twenty faults', async () => {
    const { refusals } = await readText('a: [\n---\n'.repeat(1000));
    expect(refusals).toHaveLength(21);
    expect(refusals[20].message).toMatch(/stopped after 20/);
  });

  test('a List may be larger than one object', async () => {
    const item = `- apiVersion: v1\n  kind: ConfigMap\n  # ${'x'.repeat(1 << 20)}\n`;
    const { manifests } = await readText(`apiVersion: v1\nitems:\n${item.repeat(17)}kind: List\n`);
    expect(manifests).toHaveLength(17);
  });
});

function pathsOf(value, path = []) {
  if (typeof value !== 'object' || value === null) return [path];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [path, ...entries.flatMap(([key, child]) => pathsOf(child, [...path, key]))];
}

test('no mutation of a manifest makes reading throw', async () => {
  const { object } = (await readText(POD)).manifests[0];
  const list = `apiVersion: v1\nitems:\n- ${POD.replaceAll('\n', '\n  ').trimEnd()}\n- &a {kind: Secret, apiVersion: v1, data: {a: aGk=}}\nkind: List\n`;
  const json = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object, object] }, null, 1);
  await fc.assert(
    fc.asyncProperty(fc.oneof(...[POD, EVERY_STYLE, list, json].map(mutationsOf)), async (text) => {
      const { manifests, refusals } = await readText(text);
      const locations = manifests.flatMap((manifest) => pathsOf(manifest.object).map((path) => manifest.locate(path)));
      const lines = text.split('\n').length;
      expect([...locations, ...refusals].filter(({ line, column }) => line < 1 || line > lines || column < 1)).toEqual(
        [],
      );
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('input with no object at all is refused, but an empty List is not', async () => {
  expect((await readText('# nothing\n')).refusals).toEqual([
    { file: '<stdin>', message: 'it holds no Kubernetes object' },
  ]);
  expect(await readText('apiVersion: v1\nitems: []\nkind: List\n')).toEqual({ manifests: [], refusals: [] });
});

describe("a definition's schema", () => {
  const definition = (line) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  validation:
    openAPIV3Schema:
      type: object

      ${line}
  scope: Cluster
`;

  test('is passed over', async () => {
    const [manifest] = (await readText(definition('title: a'))).manifests;
    expect(manifest.object.spec).toEqual({ validation: { openAPIV3Schema: {} }, scope: 'Cluster' });
    expect(manifest.locate(['spec', 'scope']).line).toBe(9);
  });

  test.each([
    ['title: {{ a }}', 8],
    ['\ttitle: a', 8],
    ['title: a\n   b: c', 9],
  ])('does not hide the fault in %j', async (text, line) => {
    expect((await readText(definition(text))).refusals).toMatchObject([{ line }]);
  });
});
