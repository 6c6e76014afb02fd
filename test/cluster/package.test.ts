// These need the npm registry, which is why they are not among the unit tests.
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { output } from '../../scripts/tools/process.ts';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { sharedLab } from './support/lab.ts';

const lab = sharedLab();
let folder;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'kubectl-mounts-package-'));
});
afterAll(() => rm(folder, { recursive: true, force: true }));

test('the npm tarball installs and runs outside the checkout', async () => {
  await expectToRun(await install('tarball', PROJECT_DIR));
});

test('a git URL installs and runs outside the checkout', async () => {
  const prefix = join(folder, 'git');
  const url = `git+file://${await commitWorkingTree()}`;
  await output('npm', ['install', '--global', '--install-links', `--prefix=${prefix}`, url], { cwd: folder });
  await expectToRun(join(prefix, 'bin'));
}, 600_000);

/** Returns the folder of the installed programs. */
async function install(name, source) {
  const cwd = join(folder, name);
  await mkdir(cwd);
  const tarball = (await output('npm', ['pack', '--silent', source], { cwd })).trim().split('\n').at(-1);
  await output('npm', ['install', '--global', `--prefix=${cwd}`, `./${tarball}`], { cwd });
  return join(cwd, 'bin');
}

/** A repository of the files as they are now, committed or not. */
async function commitWorkingTree() {
  const cwd = join(folder, 'repository');
  const listed = await output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PROJECT_DIR,
  });
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(PROJECT_DIR, file))) await cp(join(PROJECT_DIR, file), join(cwd, file));
  }
  const git = (...args) => output('git', args, { cwd, env: { PATH: process.env.PATH, HOME: folder } });
  await git('init');
  await git('add', '.');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--message=Test');
  return cwd;
}

async function expectToRun(bin) {
  expect(existsSync(join(bin, 'kubectl-mounts'))).toBe(true);
  const options = { cwd: folder, env: { PATH: [bin, lab.env.PATH].join(delimiter) } };
  const report = await lab.kubectl(['mounts', 'audit', 'kube-public', '-ojson'], options);
  expect(JSON.parse(report)).toMatchObject({ kind: 'Report', findings: [] });
  expect(await lab.kubectl(['__complete', 'mounts', 'expl'], options)).toMatch(/^explain\b/m);
}
