import { generateKeyPairSync } from 'node:crypto';
import { beforeAll, it } from 'vitest';
import { loadImages } from '../../lab/programs/images.ts';
import { alarmsOf } from '../../support/report.ts';
import { eventually, sharedLab } from '../support/lab.ts';
import { configMap, IMAGE, secret } from '../support/pods.ts';
import { deploy } from '../support/programs.ts';

const lab = sharedLab();
const SSH = 'ssh:9';
const thenSleep = (script: string) => ({ command: ['sh', '-ec', `${script}; touch /tmp/done; exec sleep 1d`] });
const DONE = 'test -e /tmp/done';

beforeAll(() => loadImages(lab, SSH));

it.concurrent.for([
  ['the default mode', undefined, undefined],
  ['an fsGroup', 0o400, 1000],
] as const)('cures a key that ssh refuses for %s', async ([, defaultMode, fsGroup], context) => {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const ssh = await deploy(lab, context, SSH, {
    container: thenSleep('ssh-keygen -y -f /keys/id >/dev/null'),
    spec: { securityContext: { fsGroup } },
    also: [[{ secret: { secretName: 'keys', defaultMode } }, { mountPath: '/keys', readOnly: true }]],
    objects: [secret('keys', { id: key })],
  });
  await ssh.logs(/too open/);
  context.expect(alarmsOf(await ssh.explain())).toEqual(['key-too-open error /keys']);
  await ssh.cure(DONE);
});

it.concurrent.for([
  ['a script that is not executable', '/app/run.sh', { mountPath: '/app' }, 'access-denied'],
  ['a file in place of a directory', 'cat /app/run.sh', { mountPath: '/app', subPath: 'run.sh' }, 'wrong-kind'],
  ['a directory in place of a file', 'cat /app', { mountPath: '/app' }, 'wrong-kind'],
] as const)('cures %s', async ([, script, mount, rule], context) => {
  const shell = await deploy(lab, context, IMAGE, {
    container: thenSleep(script.replace('cat', 'md5sum')),
    also: [[{ configMap: { name: 'scripts' } }, mount]],
    objects: [configMap('scripts', { 'run.sh': '#!/bin/sh\n' })],
  });
  await shell.logs(/denied|directory/);
  context.expect(alarmsOf(await shell.explain())).toEqual([`${rule} error /app`]);
  await shell.cure(DONE);
});

it.concurrent("finds data in the container's layer beside an empty claim", async (context) => {
  const container = thenSleep('mkdir /store; head -c 500000 /dev/zero >/store/db');
  const shell = await deploy(lab, context, IMAGE, { container, claimAt: '/storage' });
  await shell.works(DONE);
  const { findings } = await shell.explain();
  context
    .expect(findings)
    .toMatchObject([{ rule: 'data-off-claim', help: context.expect.stringContaining('at /store,') }]);
});

it.concurrent('explains an eviction after the pod is gone', async (context) => {
  const also: any = [[{ emptyDir: { sizeLimit: '1Mi' } }, { mountPath: '/scratch' }]];
  const shell = await deploy(lab, context, IMAGE, {
    container: thenSleep('head -c 3000000 /dev/zero >/scratch/x'),
    also,
  });
  const evicted = await eventually(
    async () => (await shell.items('events')).find(({ reason }) => reason === 'Evicted').involvedObject.name,
    300_000,
  );
  await shell.kubectl('delete', 'pod', evicted, '--ignore-not-found');
  context.expect(alarmsOf(await shell.explain('--probe=never'))).toContain('storage-eviction error /scratch');
});
