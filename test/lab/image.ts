import { createHash } from 'node:crypto';
import { chmod, copyFile, mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { output } from '../../scripts/tools/process.ts';

export const PAUSE_IMAGE = 'registry.invalid/pause:1';

const BUSYBOX_NAMES = ['latest', 'stable', '1.36', '1.37', '1.37.0'].map((tag) => fullImageName(`busybox:${tag}`));

/** Writes state/image.tar, the cluster's one image: Debian's static busybox, which sleeps when given no command. */
export async function writeImage(dir: string) {
  const cwd = join(dir, 'image');
  await writeRootFileSystem(join(cwd, 'root'));
  const config = { Env: ['PATH=/bin'], Cmd: ['sh', '-c', 'trap "exit 0" TERM INT; sleep 365d & wait'] };
  await archiveImage(cwd, [PAUSE_IMAGE, ...BUSYBOX_NAMES], config);
  await rename(join(cwd, 'image.tar'), join(dir, 'state/image.tar'));
  await rm(cwd, { recursive: true });
}

/** Turns `cwd`/root into `cwd`/image.tar, an image of one layer. */
export async function archiveImage(cwd: string, names: string[], settings: object) {
  await output('tar', ['--create', '--file=layer.tar', '--directory=root', '.'], { cwd });
  const digest = createHash('sha256')
    .update(await readFile(join(cwd, 'layer.tar')))
    .digest('hex');
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: settings,
    rootfs: { type: 'layers', diff_ids: [`sha256:${digest}`] },
  };
  const manifest = [{ Config: 'config.json', Layers: ['layer.tar'], RepoTags: names }];
  await writeFile(join(cwd, 'config.json'), JSON.stringify(config));
  await writeFile(join(cwd, 'manifest.json'), JSON.stringify(manifest));
  await output('tar', ['--create', '--file=image.tar', 'manifest.json', 'config.json', 'layer.tar'], { cwd });
}

async function writeRootFileSystem(root: string) {
  for (const folder of ['bin', 'etc', 'run', 'tmp', 'var/log']) await mkdir(join(root, folder), { recursive: true });
  await writeFile(join(root, 'etc/passwd'), 'root:x:0:0:root:/:/bin/sh\n');
  await copyFile('/bin/busybox', join(root, 'bin/busybox'));
  await output('chmod', ['-R', 'a+rX,go-w', root]);
  await chmod(join(root, 'tmp'), 0o1777);
  await symlink('/run', join(root, 'var/run'));
  const applets = (await output('/bin/busybox', ['--list'])).trim().split('\n');
  for (const applet of applets) if (applet !== 'busybox') await symlink('busybox', join(root, 'bin', applet));
}

/** The name that the runtime looks up: `nginx` is `docker.io/library/nginx:latest`. */
export function fullImageName(name: string) {
  const tagged = /[:@][^/]*$/.test(name) ? name : `${name}:latest`;
  if (!name.includes('/')) return `docker.io/library/${tagged}`;
  return /^(localhost|[^/]*[.:][^/]*)\//.test(name) ? tagged : `docker.io/${tagged}`;
}
