import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN_POD, folderWith } from '../sources/files/support.ts';
import { cli } from '../support/cli.ts';

const read = (path) => readFileSync(join(import.meta.dirname, path), 'utf8');
const FIXABLE = read('../../examples/fixable.yaml');

/** Every command of ours that ends a line, split into words by a real shell. */
function hintsIn({ stdout, stderr }) {
  const commands = new Set(`${stdout}${stderr}`.match(/(?<=kubectl mounts )(?:explain|fix|audit|rules)\b[^"\n]*$/gm));
  return [...commands].map((command) =>
    execFileSync('sh', ['-c', `printf '%s\\0' ${command}`], { encoding: 'utf8' })
      .split('\0')
      .slice(0, -1),
  );
}

test.each([
  ['a dump', { 'dump.yaml': read('../sources/files/fixtures/everything.yaml') }],
  ['an odd path', { "it's here/a.yaml": FIXABLE }],
  ['a workload that is defined twice', { 'dev/a.yaml': FIXABLE, 'prod/a.yaml': FIXABLE }],
  ['a pod with no name', { 'a.yaml': BROKEN_POD.replace('name: web', 'labels: {}') }],
  [
    'a custom resource',
    { 'a.yaml': FIXABLE.replace('apps/v1', 'argoproj.io/v1alpha1').replace('Deployment', 'Rollout') },
  ],
])('every hint about %s runs', async (_, files) => {
  const folder = folderWith(files);
  const hints = [];
  for (const command of ['audit', 'explain']) hints.push(...hintsIn(await cli([command, '-R', '-f', folder])));
  expect(hints.length).toBeGreaterThan(0);
  for (const words of hints) expect((await cli(words)).stderr, words.join(' ')).not.toMatch(/^error: /m);
});

test.each(['audit deploy/web', 'audit sts db', 'audit node/a', 'audit pvc/a', 'audit svc/a', 'rules nope'])(
  'the hint of the usage error "%s" gets as far as the cluster',
  async (line) => {
    for (const words of hintsIn(await cli(line.split(' ')))) {
      const { stderr } = await cli(words.filter((word) => !['lists', 'them'].includes(word)));
      expect(stderr, words.join(' ')).toMatch(/^$|no cluster is configured/);
    }
  },
);
