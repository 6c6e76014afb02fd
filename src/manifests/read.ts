import { FileReader } from './file-reader.ts';
import { readInputs, type InputOptions } from './inputs.ts';
import type { Manifest, Refusal } from './manifest.ts';

/** Reads what the arguments of `-f` name. Whatever cannot be read is a refusal, and the rest is still read. */
export async function readManifests(
  inputs: readonly string[],
  options: InputOptions,
): Promise<{ manifests: Manifest[]; refusals: Refusal[] }> {
  const results: { manifests: Manifest[]; refusals: Refusal[] }[] = [];
  for await (const input of readInputs(inputs, options)) {
    results.push('bytes' in input ? new FileReader(input).read() : { manifests: [], refusals: [input] });
  }
  return {
    manifests: results.flatMap(({ manifests }) => manifests),
    refusals: results.flatMap(({ refusals }) => refusals),
  };
}
