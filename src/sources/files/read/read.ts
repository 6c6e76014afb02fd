import { FileReader } from './file-reader.ts';
import { readInputs, STDIN_NAME, type InputOptions } from './inputs.ts';
import type { Manifest, Refusal } from './manifest.ts';

/** Reads what the arguments of `-f` name. Whatever cannot be read is a refusal, and the rest is still read. */
export async function readManifests(
  inputs: readonly string[],
  options: InputOptions,
): Promise<{ manifests: Manifest[]; refusals: Refusal[] }> {
  const manifests: Manifest[][] = [];
  const refusals: Refusal[] = [];
  let hasObjects = false;
  for await (const input of readInputs(inputs, options)) {
    if ('bytes' in input) {
      const file = new FileReader(input).read();
      manifests.push(file.manifests);
      refusals.push(...file.refusals);
      hasObjects ||= file.hasObjects;
    } else {
      refusals.push(input);
    }
  }
  // A renderer that failed leaves an empty pipe, which must not pass for a clean report.
  if (!hasObjects && refusals.length === 0) {
    refusals.push(
      ...inputs.map((input) => ({
        file: input === '-' ? STDIN_NAME : input,
        message: 'it holds no Kubernetes object',
      })),
    );
  }
  return { manifests: manifests.flat(), refusals };
}
