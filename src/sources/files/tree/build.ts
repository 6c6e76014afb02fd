import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { InputFile } from '../read/inputs.ts';
import { MAX_FILE_BYTES } from '../read/limits.ts';
import type { Refusal } from '../read/manifest.ts';
import { KUSTOMIZATION_NAMES } from './kustomization.ts';

const LONGEST_QUOTE = 400;

/** What `-k DIRECTORY` stands for. */
export function builtOverlay(directory: string, env: NodeJS.ProcessEnv | undefined): InputFile | Refusal {
  const file = KUSTOMIZATION_NAMES.map((name) => join(directory, name)).find((path) => existsSync(path));
  if (!file) return { file: directory, message: '-k takes a directory that holds a kustomization.yaml' };
  const read = (): Promise<Buffer> =>
    new Promise((done, fail) => {
      // Loaded late, since most runs start no program.
      const { execFile } = process.getBuiltinModule('node:child_process');
      const options = { env, encoding: 'buffer', maxBuffer: MAX_FILE_BYTES } as const;
      execFile('kubectl', ['kustomize', resolve(directory)], options, (error, stdout, stderr) => {
        if (!error) done(stdout);
        else if (error.code === 'ENOENT') fail(new Error('-k needs kubectl on the PATH'));
        else fail(new Error(`kubectl kustomize failed: ${complaintIn(stderr.toString()) || error.message}`));
      });
    });
  return { file, how: 'built', read };
}

/** Kustomize goes on to quote whole patches, objects and literals, which may be a Secret's. */
function complaintIn(stderr: string): string {
  const line = /^error: (.*)/im.exec(stderr)?.[1] ?? '';
  return line.replace(/(?:[{`]|\[(?!no[A-Z])|(?<=literal)).*/s, '…').slice(0, LONGEST_QUOTE);
}
