import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS_DIR } from '../../../scripts/tools/cache.ts';
import { output } from '../../../scripts/tools/process.ts';
import { installDebianPackages } from '../../lab/install.ts';

export const GUEST_FILES = join(import.meta.dirname, '../guest');
const STEPS = ['bootstrap.sh', 'assemble.sh'].map((name) => join(GUEST_FILES, name));

const BUILD_UNLESS_COMPLETE = `set -e; out=$1
[ ! -e "$out/.complete" ] || exit 0
rm -rf --one-file-system "$out"; mkdir "$out"
bash "$2" "$out/root"
bash "$3" "$out/root" "$out"
rm -rf --one-file-system "$out/root"; touch "$out/.complete"`;

/** The folder with the guest's vmlinuz, initrd and disk. It is built once for each version of its scripts. */
export async function buildGuest() {
  if (process.arch !== 'x64') throw new Error('the emulated node is built on amd64 only');
  await installDebianPackages(['debian-archive-keyring', 'e2fsprogs', 'mmdebstrap', 'qemu-system-x86', 'xz-utils']);
  const hash = createHash('sha256');
  for (const step of STEPS) hash.update(readFileSync(step));
  const folder = join(TOOLS_DIR, `guest-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(join(folder, '.complete'))) return folder;
  console.error('Building the emulated node from Debian, which takes a few minutes');
  mkdirSync(TOOLS_DIR, { recursive: true });
  await output('flock', [join(TOOLS_DIR, 'guest.lock'), 'sh', '-c', BUILD_UNLESS_COMPLETE, 'sh', folder, ...STEPS]);
  return folder;
}
