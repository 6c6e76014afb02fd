import { expect, it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { findingsOf, textOf } from '../support/findings.ts';
import { directory } from '../support/node.ts';
import { bound, CLAIM, CONFIG, configMap, crashing, pod, refused, running } from '../support/objects.ts';
import { probed, recorded } from '../support/recorded.ts';

const at = (mountPath: string, volume: object = CONFIG) => pod(volume, { mount: { mountPath } });
const missing = (path: string) => `[emerg] 1#1: open() "${path}" failed (2: No such file or directory)`;

it("says that a ConfigMap probably hides the image's file, and offers subPaths", async () => {
  const report = await recorded([crashing(at('/etc/nginx')), configMap(['nginx.conf'])], {
    log: missing('/etc/nginx/mime.types'),
  });
  expect(alarmsOf(report)).toEqual(['hidden-files error /etc/nginx']);
  expect(textOf(report, 'hidden-files')).toMatch(/probably hides.*holds only nginx.conf/s);
  expect(report.findings[0].fixable).toBe(true);
});

it('names a key that is nearly the file', async () => {
  const report = await recorded([crashing(at('/config')), configMap(['config.yml'])], {
    log: missing('/config/config.yaml'),
  });
  expect(textOf(report, 'hidden-files')).toContain('rename config.yml to config.yaml');
});

it.each([
  [crashing(at('/app', CLAIM)), "Error: Cannot find module '/app/index.js'"],
  [refused(at('/app', CLAIM), 'exec: "/app/start": stat /app/start: no such file or directory'), ''],
])('blames an empty claim over the program %#', async (saved, log) => {
  const report = await probed(
    [saved, ...bound({ local: { path: '/srv/data' } })],
    { files: { '/srv/data': directory(0o777) } },
    { log },
  );
  expect(alarmsOf(report)).toEqual(['hidden-files error /app']);
});

it.each([
  ['a file outside every mount', crashing(at('/etc/nginx')), missing('/etc/ssl/key')],
  ['a file that the volume has', crashing(at('/etc/nginx')), missing('/etc/nginx/app.conf')],
  ['a container that runs', running(at('/etc/nginx')), missing('/etc/nginx/mime.types')],
])('passes %s', async (_, saved, log) => {
  expect(findingsOf(await recorded([saved, configMap()], { log }), 'hidden-files')).toEqual([]);
});
