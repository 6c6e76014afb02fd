import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually, type Lab } from './lab.ts';
import { pod } from './pods.ts';

const API = 'admissionregistration.k8s.io';
const POD_CREATION = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
const only = (namespace: string) => ({ matchLabels: { 'kubernetes.io/metadata.name': namespace } });

export const PRESET_LAB = {
  version: '1.18.8',
  apiserverFlags: ['--enable-admission-plugins=PodPreset', '--runtime-config=settings.k8s.io/v1alpha1=true'],
};

/** Waits until a pod is admitted with a mount at `mountPath`: admission learns of its configuration with a delay. */
export function untilInjected(lab: Lab, namespace: string, mountPath: string, labels = {}) {
  const input = JSON.stringify({ ...pod('trial'), metadata: { name: 'trial', labels } });
  return eventually(async () => {
    const args = ['create', '-n', namespace, '--dry-run=server', '-o', 'json', '-f', '-'];
    const { spec } = JSON.parse(await lab.kubectl(args, { input }));
    expect(spec.containers[0].volumeMounts).toContainEqual(expect.objectContaining({ mountPath }));
  });
}

/** A MutatingAdmissionPolicy, named as the namespace, that mounts `volume` at /certs in its pods. Returns its removal. */
export async function injectByPolicy(lab: Lab, namespace: string, volume: string) {
  const expression = `[
    JSONPatch{op: "add", path: "/spec/volumes/-",
      value: Object.spec.volumes{name: "${volume}", emptyDir: Object.spec.volumes.emptyDir{}}},
    JSONPatch{op: "add", path: "/spec/containers/0/volumeMounts/-",
      value: Object.spec.containers.volumeMounts{name: "${volume}", mountPath: "/certs"}}]`;
  const named = { apiVersion: `${API}/v1beta1`, metadata: { name: namespace } };
  await lab.apply(undefined, [
    {
      ...named,
      kind: 'MutatingAdmissionPolicy',
      spec: {
        failurePolicy: 'Fail',
        reinvocationPolicy: 'Never',
        matchConstraints: {
          namespaceSelector: only(namespace),
          objectSelector: { matchLabels: { certs: 'wanted' } },
          resourceRules: POD_CREATION,
        },
        mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression } }],
      },
    },
    { ...named, kind: 'MutatingAdmissionPolicyBinding', spec: { policyName: namespace } },
  ]);
  await untilInjected(lab, namespace, '/certs', { certs: 'wanted' });
  return () => lab.kubectl(['delete', 'mutatingadmissionpolicybinding,mutatingadmissionpolicy', namespace]);
}

const WEBHOOK = `
const { readFileSync, writeFileSync } = require('node:fs');
const { json } = require('node:stream/consumers');
const server = require('node:https').createServer({ key: readFileSync('key.pem'), cert: readFileSync('cert.pem') }, async (req, res) => {
  const { uid, object: { spec } } = (await json(req)).request;
  const mounts = spec.containers[0].volumeMounts
    .filter(({ mountPath }) => mountPath !== '/dropped')
    .map((mount) => (mount.mountPath === '/locked' ? { ...mount, readOnly: true } : mount));
  const volumes = spec.volumes.map((volume) => (volume.name === 'swapped' ? { name: 'swapped', downwardAPI: {} } : volume));
  const patch = [
    { op: 'replace', path: '/spec/containers/0/volumeMounts', value: [...mounts, { name: 'hooked', mountPath: '/hooked' }] },
    { op: 'replace', path: '/spec/volumes', value: [...volumes, { name: 'hooked', emptyDir: {} }] },
  ];
  const response = { uid, allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
  res.setHeader('content-type', 'application/json');
  res.end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response }));
});
server.listen(0, '127.0.0.1', () => writeFileSync('port', String(server.address().port)));
`;

/**
 * A webhook beside the API server, for one namespace. It adds /hooked, removes /dropped, makes /locked read-only and
 * replaces the source of the volume `swapped`. Returns its removal.
 */
export async function injectByWebhook(lab: Lab, namespace: string) {
  const inFolder = (script: string) =>
    lab.onNode(`set -e; mkdir -p /lab/${namespace}; cd /lab/${namespace}; ${script}`);
  await inFolder(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=hook \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>&1`);
  const folder = join(lab.dir, 'state', namespace);
  writeFileSync(join(folder, 'hook.cjs'), WEBHOOK);
  // A node sees only /usr of this machine, and Node.js may be installed elsewhere.
  copyFileSync(process.execPath, join(folder, 'node'));
  const pid = Number(await inFolder('setsid ./node hook.cjs </dev/null >log 2>&1 & echo $!'));
  const port = Number(await eventually(() => inFolder('grep . port')));
  await lab.apply(undefined, {
    apiVersion: `${API}/v1`,
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'mounts.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        namespaceSelector: only(namespace),
        rules: POD_CREATION,
        clientConfig: { url: `https://127.0.0.1:${port}/`, caBundle: (await inFolder('base64 -w0 cert.pem')).trim() },
      },
    ],
  });
  await untilInjected(lab, namespace, '/hooked');
  return async () => {
    await lab.kubectl(['delete', 'mutatingwebhookconfiguration', namespace]);
    await lab.onNode(`kill ${pid}; rm -r /lab/${namespace}`);
  };
}

/** A workload of that kind whose pods are like `template`, a Pod. */
export function workload(kind: string, template: ReturnType<typeof pod>, { labels = {}, spec = {} } = {}) {
  const { name } = template.metadata;
  const isJob = kind === 'Job';
  return {
    apiVersion: isJob ? 'batch/v1' : 'apps/v1',
    kind,
    metadata: { name },
    spec: {
      selector: isJob ? undefined : { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name, ...labels } },
        spec: { ...template.spec, restartPolicy: isJob ? 'Never' : undefined },
      },
      ...spec,
    },
  };
}
