// A program around `connect`, for what needs a process of its own: a terminal, a pod, or seeing that it exits.
import yargs from 'yargs';
import { connect } from '../../../src/kube/connect.ts';
import { CONNECTION_FLAGS } from '../../../src/kube/config/flags.ts';
import { UserError } from '../../../src/shared/errors.ts';

const commands = {
  async whoami(client) {
    const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
    const ask = () => client.create('/apis/authentication.k8s.io/v1/selfsubjectreviews', review);
    const [answer] = await Promise.all([ask(), ask(), ask()]);
    return JSON.stringify(answer);
  },
  namespace: async (client) => client.namespace,
  /** Leaves one of everything unfinished, and returns when the test closes stdin. */
  async abandon(client) {
    const signal = new AbortController().signal;
    void Promise.allSettled([
      ...['/silent', '/throttled'].map((path) => client.get(path)),
      client.lines('/stream', {})[Symbol.asyncIterator]().next(),
      client.exec({ namespace: 'a', pod: 'b', container: 'c' }, ['true'], signal),
    ]);
    await new Promise((resolve) => process.stdin.on('end', resolve).resume());
    return 'closing';
  },
};

async function main() {
  const flags = yargs(process.argv.slice(2))
    .parserConfiguration({ 'parse-numbers': false, 'greedy-arrays': false, 'camel-case-expansion': false })
    .options(CONNECTION_FLAGS)
    .strictOptions()
    .parseSync();
  const client = await connect(flags, { env: process.env, status: { notice: console.error, progress() {} } });
  try {
    console.log(await commands[flags._[0]](client));
  } finally {
    client.close();
  }
}

main().catch((error) => {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = error instanceof UserError ? 2 : 70;
});
