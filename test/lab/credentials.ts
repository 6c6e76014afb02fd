import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { output } from '../../scripts/tools/process.ts';
import { API_PORT, NODE_ADDRESS } from './services.ts';

/**
 * Writes DIR/kubeconfig for this machine and DIR/state/kubeconfig for the nodes. One key pair, state/tls.{crt,key},
 * is the authority, the API server's certificate and an administrator's client certificate.
 */
export async function writeCredentials(dir: string, server: string) {
  const state = join(dir, 'state');
  await output(
    'openssl',
    [
      ...'req -x509 -nodes -newkey rsa:2048 -days 365 -keyout tls.key -out tls.crt'.split(' '),
      '-subj=/O=system:masters/CN=admin',
      `-addext=subjectAltName=DNS:localhost,IP:127.0.0.1,IP:${NODE_ADDRESS}`,
    ],
    { cwd: state },
  );
  const authority = await readFile(join(state, 'tls.crt'), 'base64');
  const token = randomUUID();
  const kubeconfig = (address: string) =>
    dump(
      {
        apiVersion: 'v1',
        kind: 'Config',
        clusters: [{ name: 'lab', cluster: { server: address, 'certificate-authority-data': authority } }],
        users: [{ name: 'lab', user: { token } }],
        contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
        'current-context': 'lab',
      },
      { lineWidth: -1 },
    );
  await writeFile(join(state, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  await writeFile(join(state, 'kubeconfig'), kubeconfig(`https://127.0.0.1:${API_PORT}`));
  await writeFile(join(dir, 'kubeconfig'), kubeconfig(server));
}
