import { fileURLToPath } from 'node:url';
import { run } from '../../../scripts/tools/process.ts';
import type { Bench } from '../bench.ts';
import { fleet } from '../data/fleet.ts';
import { costOf, race, REPORT_CODES } from '../measure.ts';
import { count, mebibytes, memoryAgainst, seconds, type Result } from '../results.ts';
import { AUDIT, checkAudit } from './audit.ts';

/** How much longer a pod may take in the largest cluster than in the middle one, for growth to count as linear. */
const LINEAR = 1.25;
const MOST_BYTES_A_POD = 1000;
const TIMES_THE_USUAL = 15;

export async function scaleRow(bench: Bench): Promise<Result[]> {
  const sizes = [];
  for (const pods of [bench.pods / 10, bench.pods, bench.pods * 5]) sizes.push(await measureAt(bench, pods));
  const [, middle, large] = sizes;
  const growth = large.seconds / large.pods / (middle.seconds / middle.pods);
  const kept = Math.round((large.liveBytes - middle.liveBytes) / (large.pods - middle.pods));
  return [
    ...sizes.map((size) => ({
      what: `${count(size.pods)} pods`,
      plugin: `${seconds(size.seconds)}, ${mebibytes(size.peakBytes)}, ${size.requests} requests`,
    })),
    {
      what: `time for a pod at ${count(large.pods)}, against ${count(middle.pods)}`,
      plugin: `${growth.toFixed(2)}x`,
      target: `at most ${LINEAR}x`,
      holds: growth <= LINEAR,
    },
    {
      what: 'memory kept for each further pod',
      plugin: `${kept} bytes`,
      target: `at most ${count(MOST_BYTES_A_POD)}`,
      holds: kept <= MOST_BYTES_A_POD,
    },
  ];
}

/** Kubernetes' own limit is fifteen times the usual size. A run there takes so long that one is enough. */
export async function limitRow(bench: Bench): Promise<Result[]> {
  const costsAt = (pods: number) =>
    bench.withCluster(fleet('plain', pods), async (lab) => {
      const env = bench.env(lab);
      return { audit: await costOf(AUDIT, env, REPORT_CODES), list: await costOf(['mounts', 'list', '-A'], env) };
    });
  const [usual, most] = [await costsAt(bench.pods), await costsAt(bench.pods * TIMES_THE_USUAL)];
  return (['audit', 'list'] as const).flatMap((command) => {
    const growth = most[command].seconds / usual[command].seconds / TIMES_THE_USUAL;
    return [
      memoryAgainst(
        `\`${command} -A\` on ${count(bench.pods * TIMES_THE_USUAL)} pods: peak memory`,
        most[command].peakBytes,
        400,
      ),
      {
        what: `time for a pod, against ${count(bench.pods)}`,
        plugin: `${seconds(most[command].seconds)} (${growth.toFixed(2)}x)`,
        baseline: seconds(usual[command].seconds),
        target: `at most ${LINEAR}x`,
        holds: growth <= LINEAR,
      },
    ];
  });
}

function measureAt(bench: Bench, pods: number) {
  return bench.withCluster(fleet('plain', pods), async (lab) => {
    const env = bench.env(lab);
    const requests = await checkAudit(env, pods);
    const [cost] = await race(bench.runs, () => costOf(AUDIT, env, REPORT_CODES));
    return { pods, requests, ...cost, liveBytes: await liveHeap(bench, env) };
  });
}

/** Peak memory is mostly garbage, and the binary takes no Node flags. So this runs its bundle under its Node. */
async function liveHeap(bench: Bench, env: NodeJS.ProcessEnv) {
  const sampler = fileURLToPath(new URL('../live-heap.cjs', import.meta.url));
  const args = ['--expose-gc', `--require=${sampler}`, bench.bundleFile, ...AUDIT.slice(1)];
  const { stderr, code } = await run('node', args, { env });
  const bytes = /^live heap: (\d+)$/m.exec(stderr)?.[1];
  if (!bytes || !REPORT_CODES.includes(code)) throw new Error(`the run that samples the heap failed:\n${stderr}`);
  return Number(bytes);
}
