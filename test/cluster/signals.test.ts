import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { output } from '../../scripts/tools/process.ts';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { relay, serve } from '../kube/support/servers.ts';
import { eventually, sharedLab } from './support/lab.ts';

const lab = sharedLab();
const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(lab.dir, 'state', name), 'utf8'));

test.each(['SIGINT', 'SIGQUIT'])(
  '%s while the API is silent names the debug pod, with a command that removes it',
  async (signal) => {
    const namespace = await lab.namespace('signals');
    const spec = { nodeName: 'node-1', containers: [{ name: 'app', image: 'busybox:1.37' }] };
    await lab.apply(namespace, { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec });
    let isSilent = false;
    const front = await serve(
      (request, response) => {
        if (isSilent) return;
        if (request.method === 'POST' && request.url.endsWith('/pods')) isSilent = true;
        relay(request, response, lab.server, request.url, cert);
      },
      { cert, key },
    );
    const args = ['explain', 'web', '-n', namespace, '--probe=always', '--context=lab', '--server', front.url];
    const child = spawn(process.execPath, [join(PROJECT_DIR, 'dist/kubectl-mounts.cjs'), ...args], { env: lab.env });
    onTestFinished(() => void child.kill());
    const debugPods = () =>
      lab.kubectl(['get', 'pods', '-n', namespace, '-l', 'app.kubernetes.io/managed-by', '-oname']);
    await eventually(async () => expect(await debugPods()).not.toBe(''));

    child.kill(signal);
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect(code).toBe(128 + constants.signals[signal]);
    expect(stderr).not.toContain('error:');
    const [command] = /kubectl delete pod .* --context=lab$/m.exec(stderr);
    await output('sh', ['-c', command], { env: lab.env });
    expect(await debugPods()).toBe('');
  },
);
