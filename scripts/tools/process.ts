import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { basename } from 'node:path';
import { UserError } from '../../src/shared/errors.ts';

export interface RunOptions {
  readonly input?: string;
  /** The child's whole environment. */
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

export interface RunResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly code: number;
}

/** Runs a program to its end. As in a shell, a signal gives the code 128+N and a missing program 127. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env: options.env, cwd: options.cwd });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    // A program may end without reading its input; its exit code tells how it went.
    child.stdin.on('error', () => {}).end(options.input);
    child.on('error', (error) => resolve({ stdout, stderr: `cannot run ${program}: ${error.message}`, code: 127 }));
    child.on('close', (code, signal) => {
      resolve({ stdout, stderr, code: signal ? 128 + constants.signals[signal] : (code ?? 1) });
    });
  });
}

/** The stdout of a program that has to succeed. */
export async function output(program: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { stdout, stderr, code } = await run(program, args, options);
  if (code === 0) return stdout;
  throw new UserError(`${[basename(program), ...args].join(' ')} exited with ${code}:\n${(stderr || stdout).trim()}`);
}
