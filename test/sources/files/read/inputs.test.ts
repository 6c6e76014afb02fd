import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { readManifests } from '../../../../src/sources/files/read/read.ts';
import { POD } from './support.ts';

function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), 'manifests-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const read = async (names, recursive = false) => {
    const inputs = names.map((name) => (/^-$|:/.test(name) ? name : join(root, name)));
    const { manifests, refusals } = await readManifests(inputs, {
      recursive,
      stdin: Readable.from([Buffer.from(POD)]),
    });
    const short = (file) => (file.startsWith(root) ? relative(root, file) : file);
    return {
      files: manifests.map((manifest) => short(manifest.locate([]).file)),
      refusals: refusals.map(({ file, message }) => `${short(file)}: ${message}`),
    };
  };
  return { root, read };
}

test('a directory gives its manifests in order, and its subdirectories only with -R', async () => {
  const { read } = folderWith({ 'c.yml': POD, 'a.yaml': POD, 'b/d.json': POD, 'e.txt': POD });
  expect(await read(['.'])).toEqual({ files: ['a.yaml', 'c.yml'], refusals: [] });
  expect(await read(['.'], true)).toEqual({ files: ['a.yaml', 'b/d.json', 'c.yml'], refusals: [] });
  expect((await read(['e.txt'])).files).toEqual(['e.txt']);
});

test('links are followed, and nothing is read twice', async () => {
  const { root, read } = folderWith({ 'a/pod.yaml': POD, 'other/pod.yaml': POD });
  symlinkSync('.', join(root, 'a/loop'));
  symlinkSync('self', join(root, 'a/self'));
  symlinkSync('../other', join(root, 'a/z'));
  expect(await read(['a/pod.yaml', 'a', 'other', '-', '-'], true)).toEqual({
    files: ['a/pod.yaml', 'a/z/pod.yaml', '<stdin>'],
    refusals: [],
  });
});

test('a directory whose files were all named before is not called empty', async () => {
  const { read } = folderWith({ 'a/b/pod.yaml': POD });
  expect(await read(['a/b/pod.yaml', 'a'], true)).toEqual({ files: ['a/b/pod.yaml'], refusals: [] });
});

test('what is no Kubernetes object is passed over in a directory, and refused when it is named', async () => {
  const { read } = folderWith({
    'values.yaml': 'replicas: 1\n',
    'Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'kustomization.yaml': 'resources: [pod.yaml]\n',
    'package.json': '{"name": "a"}',
    'patch.json': '[{"op": "remove"}]',
    'pod.yaml': POD.replace('kind', 'Kind'),
  });
  expect((await read(['.'])).refusals).toEqual([
    'pod.yaml: this is no Kubernetes object: it has no kind; mind the case of Kind',
  ]);
  expect((await read(['values.yaml'])).refusals).toEqual([expect.stringContaining('no apiVersion and no kind')]);
});

test('an input that cannot be read leaves the others readable', async () => {
  const { root, read } = folderWith({ 'a.yaml': POD, 'empty/sub/a.yaml': POD, 'links/a.txt': '' });
  symlinkSync('gone', join(root, 'links/b.yaml'));
  expect(
    await read(['missing.yaml', 'https://me:pw@example.invalid/a.yaml?token=t', 'empty', 'links/b.yaml', 'a.yaml']),
  ).toEqual({
    files: ['a.yaml'],
    refusals: [
      'missing.yaml: no such file or directory',
      expect.stringMatching(/^https:\/\/example.invalid\/a.yaml: a URL is not fetched/),
      expect.stringMatching(/^empty: .* -R reads/),
      'links/b.yaml: no such file or directory',
    ],
  });
});

test.skipIf(process.platform === 'win32')('a pipe is read when it is named, as by process substitution', async () => {
  const { root, read } = folderWith({ 'a.yaml': POD });
  execFileSync('mkfifo', [join(root, 'pipe.yaml')]);
  expect((await read(['.'])).files).toEqual(['a.yaml']);
  const [result] = await Promise.all([read(['pipe.yaml']), writeFile(join(root, 'pipe.yaml'), POD)]);
  expect(result.files).toEqual(['pipe.yaml']);
});
