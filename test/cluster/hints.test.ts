import { afterAll, beforeAll, expect, it } from 'vitest';
import { commandsIn, paste } from './support/hints.ts';
import { sharedLab } from './support/lab.ts';
import { boundClaim, configMap, pod, podWith, workspace } from './support/pods.ts';
import { workload } from './support/workloads.ts';

const lab = sharedLab();
/** The cluster is named by a flag alone, so a hint that drops the flag fails. */
const NO_CLUSTER = { KUBECONFIG: '/nonexistent/kubeconfig' };
let space;

beforeAll(async () => {
  space = await workspace(lab, 'hints');
  const { namespace, directory } = space;
  const once = { restartPolicy: 'Never' };
  const writes = { command: ['sh', '-c', 'echo x >/data/new'] };
  await space.start(
    configMap('config'),
    ...boundClaim(namespace, 'store', { hostPath: { path: directory }, persistentVolumeReclaimPolicy: 'Delete' }),
    podWith('holder', { persistentVolumeClaim: { claimName: 'store' } }),
    podWith('writer', { configMap: { name: 'config' } }, { container: writes, spec: { restartPolicy: 'OnFailure' } }),
    pod('crashed', { command: ['false'] }, once),
  );
  await space.kubectl('delete', 'pvc/store', '--wait=false');
  const podSpec = podWith('', { configMap: { name: 'absent' } }).spec;
  await space.apply(workload('Deployment', 'web', { podSpec: { volumes: podSpec.volumes }, spec: { replicas: 2 } }));
  await space.event(/"absent" not found/);
  await space.crashed('writer');
});
afterAll(() => space.remove());

it.concurrent.for(['audit', 'explain writer', 'explain crashed', 'explain pvc/store'])(
  'every hint of %s runs',
  async (line) => {
    const flags = ['-n', space.namespace, '--kubeconfig', lab.kubeconfig, '--probe=never'];
    const { stdout, stderr } = await lab.mounts([...line.split(' '), ...flags], { env: NO_CLUSTER });
    const commands = commandsIn(stdout + stderr);
    expect(commands, stdout + stderr).not.toEqual([]);
    for (const command of commands) {
      const result = await paste(lab, command, NO_CLUSTER);
      // Ours exits with 1 for a finding, and kubectl's own commands for a failure.
      expect(command.startsWith('kubectl mounts') ? [0, 1] : [0], `${command}\n${result.stderr}`).toContain(
        result.code,
      );
    }
  },
);
