import { Readable } from 'node:stream';
import { main } from '../../src/cli/main.ts';
import { fixtures } from '../rules/support/fixtures.ts';
import { parseReport } from './report.ts';

interface Setting {
  /** Text, or objects to send as a List. */
  stdin?: string | object[];
  env?: Record<string, string>;
  /** Makes stdout and stderr terminals of this width. */
  columns?: number;
}

/** Runs the program in this process. It finds no kubeconfig unless it is given one. */
export async function cli(args: string[], { stdin = '', env = {}, columns }: Setting = {}) {
  const written = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof written) => ({
    isTTY: columns !== undefined,
    columns,
    write: (text: string) => (written[name] += text),
  });
  const input =
    typeof stdin === 'string' ? stdin : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: stdin }, undefined, 2);
  const code = await main(args, {
    stdin: Readable.from([Buffer.from(input)]),
    stdout: stream('stdout'),
    stderr: stream('stderr'),
    env: { KUBECONFIG: '/nonexistent/kubeconfig', ...env },
  });
  return { ...written, code };
}

/** The report of `explain` on manifests. */
export async function explainManifests(stdin: string | object[], ...flags: string[]) {
  if (typeof stdin !== 'string') fixtures.push({ objects: stdin, recording: {} });
  return parseReport(await cli(['explain', '-f', '-', '-o', 'json', ...flags], { stdin }));
}
