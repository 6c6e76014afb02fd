import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ownedBy, savedPodOf, specWith, workloadOf } from '../../support/admission.ts';

/** A folder with these files, which goes when the test ends. */
export function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'mounts-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const CONFIGURED = specWith({
  volumes: [{ name: 'config', configMap: { name: 'config' } }],
  volumeMounts: [{ name: 'config', mountPath: '/config' }],
});

export const BROKEN_POD = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      volumeMounts:
        - mountPath: /data
          name: absent
`;

/** A Deployment in the middle of its life, as `kubectl get all,nodes` shows it. */
export const DUMP = [
  savedPodOf(
    { ...CONFIGURED, nodeName: 'old-node' },
    { name: 'web-2b-x', labels: { app: 'web', 'pod-template-hash': '2b' }, ...ownedBy('ReplicaSet', 'web-2b') },
  ),
  workloadOf('Deployment', CONFIGURED, { metadata: { uid: 'web' } }),
  workloadOf('ReplicaSet', CONFIGURED, {
    metadata: { name: 'web-2b', uid: 'web-2b', ...ownedBy('Deployment', 'web') },
  }),
  workloadOf('ReplicaSet', specWith(), {
    metadata: { name: 'web-1a', uid: 'web-1a', ...ownedBy('Deployment', 'web') },
    replicas: 0,
  }),
  { ...savedPodOf(CONFIGURED, { name: 'done' }), status: { phase: 'Succeeded' } },
  {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'old-node' },
    status: { nodeInfo: { kubeletVersion: 'v1.9.3' } },
  },
];

export const deploymentYaml = (mounts: string, volumes: string) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: busybox
          volumeMounts: [${mounts}]
      volumes: [${volumes}]
`;

export const configMapYaml = (name: string, key: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {${key}: x}\n`;
