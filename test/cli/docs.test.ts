import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { renewConsoleBlocks } from '../../scripts/docs/console-blocks.ts';
import { runWithoutCluster } from '../../scripts/docs/offline-run.ts';
import { readPages } from '../../scripts/docs/pages.ts';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { flagsOf } from '../../src/cli/commands.ts';
import { VERSION } from '../../src/shared/plugin.ts';

const pages = await readPages();
const renew = (block: string) => renewConsoleBlocks('page.md', `\`\`\`console\n${block}\`\`\`\n`, runWithoutCluster);

it('replaces the output of a command, and leaves one that needs the cluster', async () => {
  const onCluster = '$ kubectl mounts audit tutorial\nkept\n';
  expect(await renew(`$ kubectl mounts version\nstale\n${onCluster}`)).toContain(
    `$ kubectl mounts version\nkubectl-mounts v${VERSION}\n${onCluster}`,
  );
});

it.each([
  ['$ ls', 'other commands go in an sh block'],
  ['$ kubectl mounts rules | head', 'no shell runs it'],
  ['$ kubectl mounts audit prod', 'needs a cluster'],
  ['$ kubectl mounts rules nope', 'unknown rule'],
])('refuses to show "%s" unchecked', async (line, message) => {
  await expect(renew(`${line}\n`)).rejects.toThrow(message);
});

it('documents every flag that the help shows', () => {
  const shown = Object.entries(flagsOf()).filter(([, { hidden }]) => !hidden);
  expect(shown.map(([name]) => `--${name}`).filter((flag) => !pages.get('docs/commands.md').includes(flag))).toEqual(
    [],
  );
});

it('links only to files that exist, and from the README to every page', () => {
  const links = [...pages].flatMap(([file, text]) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => ({ file, to: join(dirname(file), target) })),
  );
  expect(links.filter(({ to }) => !existsSync(join(PROJECT_DIR, to)))).toEqual([]);
  const listed = links.filter(({ file }) => file === 'README.md').map(({ to }) => to);
  expect([...pages.keys()].filter((file) => dirname(file) === 'docs' && !listed.includes(file))).toEqual([]);
});
