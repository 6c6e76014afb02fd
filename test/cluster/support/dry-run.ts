import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { load } from 'js-yaml';
import type { Lab } from './lab.ts';

/** Dry runs on a lab's API server over one connection: a kubectl for each of thousands would take minutes. */
export function dryRunner(lab: Lab) {
  const { clusters, users } = load(readFileSync(lab.kubeconfig, 'utf8'));
  const agent = new Agent({
    keepAlive: true,
    ca: Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64'),
  });
  const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };
  return {
    /** The object as it would be stored, or the Status that refuses it. */
    send: (path: string, object: object, method = 'POST') =>
      new Promise((resolve, reject) => {
        request(`${lab.server}${path}?dryRun=All`, { method, agent, headers }, (response) => resolve(json(response)))
          .on('error', reject)
          .end(JSON.stringify(object));
      }),
    close: () => agent.destroy(),
  };
}
