import { beforeAll, it } from 'vitest';
import { loadImages } from '../../lab/programs/images.ts';
import { alarmsOf } from '../../support/report.ts';
import { sharedLab } from '../support/lab.ts';
import { configMap } from '../support/pods.ts';
import { deploy } from '../support/programs.ts';

const lab = sharedLab();
const IMAGE = 'nginx:1.22';
const SERVES = 'wget -q -O- http://127.0.0.1:8080/';

beforeAll(() => loadImages(lab, IMAGE));

it.concurrent.for([
  ['a read-only root', { readOnlyRootFilesystem: true }],
  ['a user of its own', { runAsUser: 101, runAsGroup: 101 }],
] as const)('gives it all its directories in one round, under %s', async ([, securityContext], context) => {
  const nginx = await deploy(lab, context, IMAGE, { container: { securityContext } });
  await nginx.logs(/mkdir\(\) .* failed/);
  context.expect(alarmsOf(await nginx.explain())).toEqual(['write-failed error /var/cache/nginx/client_body']);
  await nginx.cure(SERVES);
});

it.concurrent('cures a ConfigMap that hides mime.types', async (context) => {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((use) => `${use}_temp_path /tmp;`)
    .join('');
  const settings = `user nginx; events {} http { include mime.types; access_log off; ${temporary} server { listen 8080; return 200; } }`;
  const nginx = await deploy(lab, context, IMAGE, {
    also: [[{ configMap: { name: 'settings' } }, { mountPath: '/etc/nginx' }]],
    objects: [configMap('settings', { 'nginx.conf': settings })],
  });
  await nginx.logs(/mime.types" failed/);
  context.expect(alarmsOf(await nginx.explain())).toEqual(['hidden-files error /etc/nginx']);
  await nginx.cure(SERVES);
});
