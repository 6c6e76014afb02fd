import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { output } from '../../scripts/tools/process.ts';

const DOWN_SCRIPT = fileURLToPath(new URL('down.sh', import.meta.url));

export async function takeDown(dir: string) {
  await output('bash', [DOWN_SCRIPT, dir]);
}

/** A new folder for clusters. Those in it are taken down when this process ends, however it ends. */
export function temporaryLabsFolder() {
  // Not the system's temporary folder: that may be a tmpfs, which overlayfs and labels do not work on.
  const folder = mkdtempSync('/var/tmp/kubectl-mounts-labs-');
  const sweep = 'bash "$0" "$1"/* && rm -rf --one-file-system "$1"';
  const args = [DOWN_SCRIPT, folder];

  // After SIGKILL nothing runs here, but the watcher's input closes.
  const watcher = spawn('sh', ['-c', `read -r _; ${sweep}`, ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  process.once('exit', () => spawnSync('sh', ['-c', sweep, ...args], { stdio: 'inherit' }));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  return folder;
}
