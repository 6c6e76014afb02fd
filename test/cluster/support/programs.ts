import type { TestContext } from 'vitest';
import { imageOf } from '../../lab/programs/images.ts';
import { alarmsOf } from '../../support/report.ts';
import { eventually, type Lab } from './lab.ts';
import { boundClaim, pod, testSpace } from './pods.ts';

const PATIENCE_MS = 240_000;

interface Setting {
  container?: object;
  spec?: object;
  /** Where a claim on a small disk of its own is mounted. */
  claimAt?: string;
  /** The disk's mount options, and a script that runs in it first. */
  disk?: string;
  prepare?: string;
  accessModes?: string[];
  /** Further volumes, each with its mount. */
  also?: [volume: object, mount: object][];
  objects?: object[];
}

/** Runs a real program as the Deployment "it". */
export async function deploy(lab: Lab, context: TestContext, image: string, setting: Setting) {
  const { container, spec, claimAt, accessModes, disk = 'size=200m', prepare = '', also = [], objects = [] } = setting;
  const space = await testSpace(lab, context);
  const { namespace, directory } = space;
  const mounted = [
    ...(claimAt ? [[{ persistentVolumeClaim: { claimName: 'data' } }, { mountPath: claimAt }]] : []),
    ...also,
  ];
  const volumes = mounted.map(([source], index) => ({ name: `volume-${index}`, ...source }));
  const volumeMounts = mounted.map(([, mount], index) => ({ name: `volume-${index}`, ...mount }));
  if (claimAt)
    await lab.onNode(
      `mkdir -p ${directory} && mount -t tmpfs -o mode=755,${disk} tmpfs ${directory} && cd ${directory}\n${prepare}`,
    );
  await space.start(
    ...(objects as any),
    ...(claimAt ? boundClaim(namespace, 'data', { local: { path: directory } }, { accessModes }) : []),
  );
  const name = image.startsWith('busybox') ? image : imageOf(image);
  const template = pod(
    '',
    { image: name, volumeMounts, ...container },
    { volumes, terminationGracePeriodSeconds: 5, ...spec },
  );
  await space.apply({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'it' },
    spec: {
      selector: { matchLabels: { app: 'it' } },
      template: { metadata: { labels: { app: 'it' } }, spec: template.spec },
    },
  });

  const explain = (...flags: string[]) => space.explain('deploy/it', ...flags);
  /** Replaces the pod, with the volume unmounted in between, which is when the kubelet applies an fsGroup. */
  async function restart(meanwhile: () => unknown = () => {}) {
    const uids = (await space.items('pods')).map(({ metadata }) => metadata.uid);
    await space.kubectl('scale', 'deploy/it', '--replicas=0');
    await eventually(async () => {
      context.expect(await space.items('pods')).toEqual([]);
      await lab.onNode(`! grep -q -E '${uids.join('|')}' /proc/self/mountinfo`);
    }, PATIENCE_MS);
    await meanwhile();
    await space.kubectl('scale', 'deploy/it', '--replicas=1');
  }
  /** Waits until a script succeeds in the container, and gives what it printed. */
  const works = (script: string) =>
    eventually(async () => {
      // An exec can succeed while the API, which the plugin reads, still says ContainerCreating.
      const ready = (await space.items('pods')).find(isReady);
      if (!ready) throw new Error('no pod is ready');
      return space.kubectl('exec', ready.metadata.name, '--', 'sh', '-ec', script);
    }, PATIENCE_MS);
  return {
    ...space,
    explain,
    restart,
    works,
    /** Waits until the container's log has these words, and where it crashes until the kubelet leaves it alone. */
    async logs(words: RegExp, { crashes = true } = {}) {
      await eventually(
        async () => context.expect(await space.kubectl('logs', 'deploy/it')).toMatch(words),
        PATIENCE_MS,
      );
      if (crashes) await space.crashed((await space.items('pods'))[0].metadata.name);
    },
    fix: () => lab.mounts(['fix', 'deploy/it', '-n', namespace]),
    /** Applies the plugin's patch. The program must then work, and again after another start, with no alarm. */
    async cure(check: string) {
      const { stdout, stderr } = await this.fix();
      context.expect(stdout, stderr).not.toBe('');
      await restart(async () => {
        await space.kubectl('patch', 'deploy/it', '--patch', stdout);
      });
      await works(check);
      await restart();
      await works(check);
      context.expect(alarmsOf(await explain())).toEqual([]);
    },
  };
}

function isReady({ metadata, status }) {
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  return !metadata.deletionTimestamp && ready?.status === 'True';
}
