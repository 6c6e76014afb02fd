import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

export type BenchOptions = ReturnType<typeof parseBenchOptions>;

export function parseBenchOptions(args: string[], rowNames: string[]) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      pods: { type: 'string', default: '10000' },
      runs: { type: 'string', default: '5' },
      manifests: { type: 'string' },
      keep: { type: 'string' },
    },
  });
  const unknown = positionals.find((name) => !rowNames.includes(name));
  if (unknown !== undefined) throw new Error(`unknown row "${unknown}"; there are ${rowNames.join(', ')}`);
  if (!/^[1-9]\d{0,2}00$/.test(values.pods)) throw new Error('--pods takes a multiple of 100, below 100000');
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs takes a whole number, 1 or more');
  if (values.manifests && !existsSync(values.manifests)) throw new Error(`${values.manifests} does not exist`);
  return {
    rows: positionals.length > 0 ? positionals : rowNames,
    pods: Number(values.pods),
    runs: Number(values.runs),
    manifests: values.manifests && resolve(values.manifests),
    keep: values.keep && resolve(values.keep),
  };
}
