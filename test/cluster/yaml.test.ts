import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { dropNullFields } from '../../src/sources/files/read/json-value.ts';
import { builtInKind } from '../../src/sources/files/read/kinds.ts';
import models from '../../src/sources/files/types/models.json' with { type: 'json' };
import { SLIPS } from '../rules/support/slips.ts';
import { CUSTOM_HEAD, EVERY_STYLE, mutationsOf, POD, readText } from '../sources/files/read/support.ts';
import { READ, REFUSED, RIGHT_TYPES, WRONG_TYPES } from '../sources/files/read/yaml-cases.ts';
import { sharedLab } from './support/lab.ts';

const lab = sharedLab();
const folder = mkdtempSync(join(tmpdir(), 'yaml-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs kubectl once on many files, and gives its output with the indexes of the files that it complained of. */
async function kubectlOn(texts, args) {
  const files = mkdtempSync(join(folder, 'files-'));
  texts.forEach((text, index) => writeFileSync(join(files, `case-${String(index).padStart(5, '0')}.yaml`), text));
  const { stdout, stderr } = await lab.run([...args, '--filename', files]);
  return {
    stdout,
    stderr,
    refused: new Set([...stderr.matchAll(/case-(\d+)\.yaml/g)].map(([, index]) => Number(index))),
  };
}

async function kubectlReads(texts) {
  const { stdout, refused } = await kubectlOn(texts, ['label', '--local', 'added=yes', '--output=json']);
  const objects = stdout
    .split(/^(?=\{)/m)
    .filter(Boolean)
    .map((text) => JSON.parse(text));
  for (const object of objects) {
    delete object.metadata.labels;
    dropNullFields(object);
  }
  return { objects, refused };
}

const ourObjects = async (text) => (await readText(text)).manifests.map(({ object }) => object);

test('we read what kubectl reads', async () => {
  const json = (name) =>
    JSON.stringify({ apiVersion: 'a/v1', kind: 'Thing', metadata: { name }, v: '😀/' }).replace('/"', '\\/"');
  const texts = [
    ...READ.map(([yaml]) => `${CUSTOM_HEAD}${yaml}\n`),
    EVERY_STYLE,
    POD,
    POD.replaceAll('\n', '\r\n'),
    `\ufeff${POD}`,
    Buffer.from(`\ufeff${POD}---\r\n${EVERY_STYLE}`, 'utf16le'),
    Buffer.from(`${CUSTOM_HEAD}v: caf\xe9 au lait\n`, 'latin1'),
    `${json('a')}${json('b')}\n${json('c')}`,
    `${json('a')}\n---\n${POD}`,
    '{apiVersion: a/v1, kind: Thing, metadata: {name: a},}',
    'apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n',
  ];
  const { objects, refused } = await kubectlReads(texts);
  expect([...refused]).toEqual([]);
  expect((await Promise.all(texts.map(ourObjects))).flat()).toEqual(objects);
});

test('kubectl refuses the YAML that we refuse', async () => {
  const { refused } = await kubectlReads(REFUSED.map(([yaml]) => `${CUSTOM_HEAD}${yaml}\n`));
  expect(REFUSED.filter((_, index) => !refused.has(index))).toEqual([]);
});

test('on mutated YAML, we read and refuse as kubectl does', async () => {
  const bodies = [EVERY_STYLE.replace(CUSTOM_HEAD, ''), POD.slice(POD.indexOf('spec:'))];
  const texts = fc
    .sample(fc.oneof(...bodies.map(mutationsOf)), { seed: 4, numRuns: 2000 })
    // Each file must stay one document. The docs name tags in brackets as a place where the two differ.
    .filter((body) => !/^---|![^\s]*[,\]}]/m.test(body))
    .map((body, index) => `${CUSTOM_HEAD.replace('name: a', `name: n${index}`)}${body}`);
  const { objects, refused } = await kubectlReads(texts);
  const byName = new Map(objects.map((object) => [object.metadata.name, object]));
  const differences = [];
  for (const [index, text] of texts.entries()) {
    const { manifests, refusals } = await readText(text);
    const [ours, theirs] = [manifests[0]?.object, byName.get(`n${index}`)];
    if (!isDeepStrictEqual(ours, theirs)) differences.push({ text, ours, theirs, refusals });
  }
  expect(differences).toEqual([]);
  expect(Math.min(refused.size, objects.length)).toBeGreaterThan(200);
});

test('the API server cannot decode the types that we refuse, and takes the others', async () => {
  const namespace = await lab.namespace('yaml');
  const create = ['create', '--dry-run=server', '--validate=false', '--namespace', namespace];
  const wrong = await kubectlOn(
    WRONG_TYPES.map(([yaml]) => yaml),
    create,
  );
  expect(wrong.refused.size).toBe(WRONG_TYPES.length);
  expect(wrong.stderr.match(/cannot be handled as/g)).toHaveLength(WRONG_TYPES.length);
  expect((await kubectlOn(RIGHT_TYPES, create)).stderr).toBe('');
});

test('kubectl refuses each slip that we report', async () => {
  const create = ['create', '--dry-run=server', '--namespace', await lab.namespace('slips')];
  const { stdout, stderr } = await kubectlOn(
    SLIPS.map(([yaml]) => yaml),
    create,
  );
  expect(stdout).toBe('');
  expect(stderr.match(/strict decoding error|containers: Required value/g)).toHaveLength(SLIPS.length);
});

test("the table of types agrees with the API server's own schema", async () => {
  const { definitions } = JSON.parse(await lab.kubectl(['get', '--raw=/openapi/v2']));
  const named = {
    Quantity: 'quantity',
    Time: 'time',
    MicroTime: 'time',
    IntOrString: 'int-or-string',
    RawExtension: 'any',
    FieldsV1: 'any',
  };
  const compared = new Set();
  const compare = (field, ours, schema) => {
    const reference = schema.$ref?.split('/').at(-1);
    const scalar =
      named[reference?.split('.').at(-1)] ?? (schema.format === 'byte' ? 'base64' : (schema.format ?? schema.type));
    const inner = schema.items ?? schema.additionalProperties;
    if (inner) {
      expect(ours.slice(0, 2), field).toBe(schema.items ? '[]' : '{}');
      compare(field, ours.slice(2), inner);
    } else if (scalar) {
      expect.soft(ours, field).toBe(scalar);
    } else if (!compared.has(ours)) {
      compared.add(ours);
      for (const [key, property] of Object.entries(definitions[reference].properties)) {
        // Kubernetes has since dropped a few fields.
        if (key in models[ours]) compare(`${ours}.${key}`, models[ours][key], property);
      }
    }
  };
  for (const [name, definition] of Object.entries(definitions)) {
    const { group, version, kind } = definition['x-kubernetes-group-version-kind']?.[0] ?? {};
    const builtIn = builtInKind(`${group}/${version}`, kind);
    if (builtIn) compare(kind, builtIn.model, { $ref: name });
  }
  expect(compared.size).toBeGreaterThan(200);
});
