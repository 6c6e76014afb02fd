import { expect, it } from 'vitest';
import { findingsOf } from '../../rules/support/findings.ts';
import { hostPath, node, pod, refused } from '../../rules/support/objects.ts';
import { explainManifests } from '../../support/cli.ts';

const NESTED = pod(hostPath(), { mount: { readOnly: true }, also: [[{ emptyDir: {} }, { mountPath: '/data/a/b' }]] });
const RUNC =
  'unable to start container process: error during container init: error mounting "/x" to rootfs at "/data/a/b": mkdir: read-only file system';

it.each([
  `failed to create shim task: OCI runtime create failed: runc create failed: ${RUNC}: unknown`,
  `container create failed: time="2025-01-01T00:00:00Z" level=error msg=${JSON.stringify(`runc create failed: ${RUNC}`)}\n`,
  'container create failed: mkdir `/data/a`: Read-only file system\n',
  'failed to create shim task: OCI runtime create failed: mkdir `data/a/b`: Read-only file system: unknown',
])('finds the blocked mount in: %s', async (message) => {
  expect(findingsOf(await explainManifests([refused(NESTED, message)]))).toEqual([
    'nested-mount-blocked error /data/a/b',
  ]);
});

it.each([
  ['containerd://2.1.4', 'error'],
  ['cri-o://1.32.0', 'warning'],
])('is sure of a blocked mount point beforehand only where the runtime is runc: %s', async (runtime, severity) => {
  const also: any = [[{ emptyDir: {} }, { mountPath: '/data/a' }]];
  const planned = pod({ emptyDir: {} }, { mount: { readOnly: true }, also, spec: { nodeName: 'node-1' } });
  expect(findingsOf(await explainManifests([planned, node({ runtime })]))).toEqual([
    `nested-mount-blocked ${severity} /data/a`,
  ]);
});

it("places crun's failed mount, whose target lacks its slash", async () => {
  const saved = refused(
    pod({ emptyDir: {} }),
    'container create failed: mount `/var/lib/x` to `data`: Not a directory',
  );
  expect((await explainManifests([saved])).findings).toMatchObject([
    { rule: 'mount-failed', path: '/data', help: expect.stringContaining('a file can cover only a file') },
  ]);
});
