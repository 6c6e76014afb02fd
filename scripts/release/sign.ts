import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../src/shared/errors.ts';
import { condaPrefix } from '../tools/cache.ts';
import { output } from '../tools/process.ts';
import { signatureFault } from './mach-o.ts';

/** macOS kills a binary whose signature is missing or stale. An ad-hoc one, with no certificate, is enough. */
export async function signForMacOs(binary: string): Promise<void> {
  const args = ['--force', '--sign', '-', binary];
  if (process.platform === 'darwin') {
    await output('codesign', args);
  } else {
    const bin = join(await condaPrefix('codesign', ['sigtool=0.1.3', 'cctools_impl_osx-arm64=1030.6.3']), 'bin');
    const env = { ...process.env, CODESIGN_ALLOCATE: join(bin, 'arm64-apple-darwin20.0.0-codesign_allocate') };
    await output(join(bin, 'codesign'), args, { env });
  }
  const fault = signatureFault(await readFile(binary));
  if (fault) throw new UserError(`${binary} would not run on macOS: ${fault}`);
}
