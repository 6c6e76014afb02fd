import { expect, it } from 'vitest';
import { explainManifests } from '../../support/cli.ts';
import { pod, USER } from '../../rules/support/objects.ts';

const TOKEN = { projected: { defaultMode: 0o400, sources: [{ serviceAccountToken: { path: 'token' } }] } };
const OTHER_USER = { initContainers: [{ name: 'setup', image: 'app:1', securityContext: { runAsUser: 2000 } }] };

it.each([
  ['one user, who becomes its owner', { security: USER }, '1.19', 'yes'],
  ['one user on an older kubelet', { security: USER }, '1.18', 'no'],
  ['two users', { security: USER, spec: OTHER_USER }, '1.34', 'no'],
  ['two users and an fsGroup', { security: { ...USER, fsGroup: 3000 }, spec: OTHER_USER }, '1.34', 'yes'],
])('knows whether a token of mode 0400 can be read with %s', async (_, change, version, canRead) => {
  expect((await explainManifests([pod(TOKEN, change)], '--kube-version', version)).mounts).toMatchObject([
    { canRead, canWrite: 'no' },
  ]);
});

it('leaves a Secret beside the token to root', async () => {
  const sources = [...TOKEN.projected.sources, { secret: { name: 'keys' } }];
  const manifest = pod({ projected: { ...TOKEN.projected, sources } }, { security: USER });
  expect((await explainManifests([manifest])).mounts).toMatchObject([{ canRead: 'no' }]);
});

it.each([
  [{ defaultUser: 1000 }, 'yes'],
  [{ defaultUser: 5, items: [{ key: 'a', path: 'a', user: 1000 }] }, 'yes'],
  [{ defaultUser: 1000, items: [{ key: 'a', path: 'a', user: 5 }] }, 'no'],
])("gives a Secret's files the owner that the spec chooses: %j", async (owners, canRead) => {
  const manifest = pod({ secret: { secretName: 'keys', defaultMode: 0o400, ...owners } }, { security: USER });
  expect((await explainManifests([manifest])).mounts).toMatchObject([{ canRead }]);
});
