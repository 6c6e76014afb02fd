import { UserError } from '../../src/shared/errors.ts';
import { BINARY_NAME } from '../../src/shared/plugin.ts';

/** The Node that goes into every binary. offline-runtimes.ts pins this version's digests. */
export const NODE_VERSION = '24.18.1';

/** In Go's words, which are krew's. */
export interface Target {
  readonly os: 'linux' | 'darwin' | 'windows';
  readonly arch: 'amd64' | 'arm64';
}

export const TARGETS: readonly Target[] = [
  { os: 'linux', arch: 'amd64' },
  { os: 'linux', arch: 'arm64' },
  { os: 'darwin', arch: 'amd64' },
  { os: 'darwin', arch: 'arm64' },
  { os: 'windows', arch: 'amd64' },
];

export function targetName({ os, arch }: Target): string {
  return `${os}-${arch}`;
}

export function targetNamed(name: string): Target {
  const target = TARGETS.find((candidate) => targetName(candidate) === name);
  if (!target) throw new UserError(`unknown target "${name}"; there are ${TARGETS.map(targetName).join(', ')}`);
  return target;
}

export function hostTarget(): Target {
  const name = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  if (!/^(linux|darwin)-(amd|arm)64$/.test(name))
    throw new UserError(`releases are built on Linux or macOS, not ${name}`);
  return targetNamed(name);
}

export function binaryName({ os }: Target): string {
  return os === 'windows' ? `${BINARY_NAME}.exe` : BINARY_NAME;
}

export function archiveName(target: Target): string {
  return `${BINARY_NAME}-${targetName(target)}.${target.os === 'windows' ? 'zip' : 'tar.gz'}`;
}

export function nodeArch({ arch }: Target): 'x64' | 'arm64' {
  return arch === 'amd64' ? 'x64' : arch;
}
