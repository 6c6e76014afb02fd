import spawn from 'cross-spawn';

export interface ProgramOptions {
  readonly env: NodeJS.ProcessEnv;
  /** Whether it may read our standard input. */
  readonly interactive: boolean;
  readonly signal: AbortSignal;
}

export interface ProgramResult {
  readonly stdout: string;
  /** Undefined on success; otherwise how it ended. */
  readonly failure: string | undefined;
}

const OUTPUT_LIMIT = 16 * 2 ** 20;

/** Runs a program without a shell. What it writes to stderr, such as a prompt, goes straight to the user. */
export function runProgram(command: string, args: readonly string[], options: ProgramOptions): Promise<ProgramResult> {
  const { env, interactive, signal } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { env, signal, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
    const abandon = (error: Error): void => {
      // It may ignore the signal, or have children that hold the pipe.
      child.kill();
      child.stdout?.destroy();
      child.unref();
      reject(error);
    };
    let stdout = '';
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      stdout += text;
      if (stdout.length > OUTPUT_LIMIT) abandon(new Error('it prints without end'));
    });
    child.on('error', abandon);
    child.on('close', (code, killedBy) => {
      resolve({ stdout, failure: code === 0 ? undefined : (killedBy ?? `exit code ${code}`) });
    });
  });
}
