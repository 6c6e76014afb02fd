import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { run } from '../../scripts/tools/process.ts';

type Env = NodeJS.ProcessEnv;

export interface Cost {
  seconds: number;
  peakBytes: number;
}

/** The plugin exits with 1 when it has found something. */
export const REPORT_CODES = [0, 1];

/** Runs a program, with its output thrown away. A plugin replaces kubectl's process, so it is measured too. */
export async function costOf(args: string[], env: Env, codes = [0]): Promise<Cost> {
  const start = performance.now();
  const child = spawn('/usr/bin/time', ['--format=%M', 'kubectl', ...args], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - start) / 1000;
  if (!codes.includes(code)) throw new Error(`kubectl ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return { seconds, peakBytes: Number(stderr.trimEnd().split('\n').at(-1)) * 1024 };
}

/** Runs the contenders in turn, so that the machine's moods hit them alike. Each gets its median time and worst peak. */
export async function race(runs: number, ...contenders: (() => Promise<Cost>)[]): Promise<Cost[]> {
  const costs = contenders.map((): Cost[] => []);
  for (let round = 0; round <= runs; round++) {
    for (const [index, contender] of contenders.entries()) costs[index].push(await contender());
  }
  // The first round only warms the caches.
  return costs.map(([, ...timed]) => ({
    seconds: median(timed.map(({ seconds }) => seconds)),
    peakBytes: Math.max(...timed.map(({ peakBytes }) => peakBytes)),
  }));
}

/** One untimed run of the plugin, to see that what is timed does the whole job. */
export async function reportOf(args: string[], env: Env, codes = REPORT_CODES) {
  const { stdout, stderr, code } = await run('kubectl', [...args, '-o', 'json', '-v', '1'], { env });
  if (!codes.includes(code) || !stdout) throw new Error(`kubectl ${args.join(' ')} exited with ${code}:\n${stderr}`);
  return { report: JSON.parse(stdout), requests: /(\d+) requests?/.exec(stderr)?.[1] };
}

function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
