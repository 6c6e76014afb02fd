// Runs inside the program that takes the start-up snapshot.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { EXIT } from '../../../src/cli/exit-codes.ts';
import type { main } from '../../../src/cli/main.ts';
import { QUIET_MS } from '../../../src/cli/terminal.ts';
import { STAND_INS } from './network.ts';
import { HEALTHY_POD } from './objects.ts';

type LoadPlugin = (require: (name: string) => unknown) => { main: typeof main };

/** What people run most. Anything else works the same, and compiles a little more as it runs. */
const COMMANDS = [
  `explain ${HEALTHY_POD.metadata.name} --probe=never`,
  'explain deployment/web --probe=never',
  'audit --probe=never',
  'audit -R -f EXAMPLES',
];

const KUBECONFIG = `
current-context: rehearsal
contexts:
- name: rehearsal
  context: { cluster: rehearsal, user: rehearsal }
clusters:
- name: rehearsal
  cluster:
    server: https://rehearsal.invalid
    insecure-skip-tls-verify: true
users:
- name: rehearsal
  user: {}
`;

/** Runs the usual commands in a copy of the plugin that reaches no network and has `home` for the user's own. */
export async function rehearse(loadPlugin: LoadPlugin, home: string, examples: string): Promise<void> {
  const plugin = loadPlugin((name) => STAND_INS[name] ?? process.getBuiltinModule(name));
  const env = { HOME: home, KUBECONFIG: join(home, 'kubeconfig') };
  await writeFile(env.KUBECONFIG, KUBECONFIG);
  for (const command of COMMANDS) {
    let complaints = '';
    const stderr = { write: (text: string) => (complaints += text) };
    const io = { stdin: Readable.from([]), stdout: { write: () => true }, stderr, env };
    const code = await plugin.main(
      command.split(' ').map((word) => (word === 'EXAMPLES' ? examples : word)),
      io,
    );
    if (code === EXIT.couldNotRun) throw new Error(`the rehearsal of "${command}" failed:\n${complaints}`);
  }
  // A timer of the status line would keep this copy alive, and V8 would refuse the snapshot.
  await setTimeout(QUIET_MS);
}
