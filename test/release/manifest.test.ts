import { describe, expect, test } from 'vitest';
import { krewFaults } from '../../scripts/release/krew-rules.ts';
import { krewManifest } from '../../scripts/release/manifest.ts';
import { binaryName, targetNamed, TARGETS } from '../../scripts/release/targets.ts';
import { PLUGIN_NAME, VERSION } from '../../src/shared/plugin.ts';

const FILE = `${PLUGIN_NAME}.yaml`;
const archives = TARGETS.map((target, index) => ({ target, sha256: `a${index}`.repeat(32) }));

describe('the krew manifest', () => {
  test("meets krew's rules, with a platform for each target", async () => {
    const manifest = await krewManifest(archives);
    expect(krewFaults(FILE, manifest)).toEqual([]);
    expect(manifest.spec.version).toBe(`v${VERSION}`);
    expect(manifest.spec.platforms).toMatchObject(
      archives.map(({ target, sha256 }) => ({ selector: { matchLabels: target }, bin: binaryName(target), sha256 })),
    );
  });

  test('holds only the targets that were built, by file name when there is no address', async () => {
    const { spec } = await krewManifest([{ target: targetNamed('windows-amd64'), sha256: 'a'.repeat(64) }]);
    expect(spec.platforms.map(({ uri }) => uri)).toEqual(['kubectl-mounts-windows-amd64.zip']);
  });

  test.each(['https://example.com/v1', 'https://example.com/v1/'])('puts the archives under %s', async (address) => {
    const { spec } = await krewManifest(archives, address);
    expect(spec.platforms[0].uri).toBe('https://example.com/v1/kubectl-mounts-linux-amd64.tar.gz');
  });
});

describe("krew's rules", () => {
  test.each([
    ['apiVersion', (manifest) => (manifest.apiVersion = 'v1')],
    ['kind', (manifest) => (manifest.kind = 'Pod')],
    ['named after', (manifest) => (manifest.metadata.name = 'other')],
    ['start with "v"', ({ spec }) => (spec.version = '1.0.0')],
    ['50 characters', ({ spec }) => (spec.shortDescription = 'x'.repeat(51))],
    ['one line', ({ spec }) => (spec.shortDescription = 'a\nb')],
    ['a platform', ({ spec }) => (spec.platforms = [])],
    ['no two platforms', ({ spec }) => spec.platforms.push(spec.platforms[0])],
    ['as Go names them', ({ spec }) => (spec.platforms[0].selector.matchLabels.arch = 'x64')],
    ['uri', ({ spec }) => delete spec.platforms[0].uri],
    ['lower-case', ({ spec }) => (spec.platforms[0].sha256 = 'A'.repeat(64))],
    ['bin must be set', ({ spec }) => delete spec.platforms[0].bin],
    ['.exe', ({ spec }) => (spec.platforms.at(-1).bin = 'kubectl-mounts')],
  ])('refuse a manifest with: %s', async (demand, spoil) => {
    const manifest = await krewManifest(archives);
    spoil(manifest);
    expect(krewFaults(FILE, manifest)).toEqual([expect.stringContaining(demand)]);
  });
});
