import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { sharedLab } from '../support/lab.ts';
import { boundClaim, configMap, pod, secret, workspace } from '../support/pods.ts';

const lab = sharedLab();
const SEED = 62099;
const PODS = 30;
const MOUNTS_IN_POD = 10;

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const anyId = fc.constantFrom(0, 1000, 2000, 3000);
const anyMount = fc.record({
  kind: fc.constantFrom(
    'configMap',
    'secret',
    'downwardAPI',
    'projected',
    'token',
    'emptyDir',
    'memory',
    'hostPath',
    'hostFile',
    'hostPathClaim',
    'localClaim',
  ),
  readOnly: maybe(undefined, false, true),
  claimReadOnly: maybe(true),
  subPath: fc.constantFrom(false, false, true),
  fileMode: maybe(0o400, 0o440, 0o444, 0o600, 0o640, 0o666, 0o040, 0o004),
  mode: fc.constantFrom(0o700, 0o750, 0o755, 0o770, 0o775, 0o777, 0o711, 0o555, 0o070, 0o707, 0o766),
  uid: anyId,
  gid: anyId,
});
const anyPod = fc.record({
  shared: fc.record({
    runAsUser: maybe(0, 1000, 2000),
    runAsGroup: maybe(0, 1000, 3000),
    fsGroup: maybe(undefined, 2000, 3000),
    supplementalGroups: maybe([1000], [2000, 3000]),
  }),
  own: fc.record({
    runAsUser: maybe(undefined, 0, 3000),
    runAsGroup: maybe(undefined, 2000),
    capabilities: maybe(
      { drop: ['ALL'] },
      { drop: ['DAC_OVERRIDE'] },
      { drop: ['ALL'], add: ['DAC_READ_SEARCH'] },
      { add: ['DAC_OVERRIDE'] },
    ),
  }),
  mounts: fc.array(anyMount, { minLength: MOUNTS_IN_POD, maxLength: MOUNTS_IN_POD }),
});

let space: Awaited<ReturnType<typeof workspace>>;
/** By `POD PATH`, what really happens in the container. */
const truth = new Map();

function volumeFor({ kind, fileMode: defaultMode, claimReadOnly: readOnly }, name: string) {
  const path = `${space.directory}/${name}`;
  const claim = { persistentVolumeClaim: { claimName: name, readOnly } };
  return {
    configMap: [{ configMap: { name: 'conf', defaultMode } }],
    secret: [{ secret: { secretName: 'creds', defaultMode } }],
    downwardAPI: [{ downwardAPI: { defaultMode, items: [{ path: 'key', fieldRef: { fieldPath: 'metadata.name' } }] } }],
    projected: [
      {
        projected: {
          sources: [
            { secret: { name: 'creds' } },
            { configMap: { name: 'conf', items: [{ key: 'key', path: 'deep/er', mode: defaultMode }] } },
          ],
        },
      },
    ],
    token: [{ projected: { defaultMode, sources: [{ serviceAccountToken: { path: 'key' } }] } }],
    emptyDir: [{ emptyDir: {} }],
    memory: [{ emptyDir: { medium: 'Memory' } }],
    hostPath: [{ hostPath: { path } }],
    hostFile: [{ hostPath: { path, type: 'File' } }],
    hostPathClaim: [claim, ...boundClaim(space.namespace, name, { hostPath: { path } })],
    localClaim: [claim, ...boundClaim(space.namespace, name, { local: { path } })],
  }[kind];
}

/** Prints `PATH MODE READ WRITE` for each mount. */
const TRY_EACH_MOUNT = `
for p in /m/*; do
  mode=$(awk -v p=$p '$5 == p { print substr($6, 1, 2) }' /proc/self/mountinfo)
  read=no write=no
  if [ -d $p ]; then
    ls $p/. >/dev/null 2>&1 && read=yes
    for f in $p/key $p/deep/er; do [ ! -L $f -a ! -L \${f%/*} ] || cat $f >/dev/null 2>&1 || read=no; done
    (: >$p/new) 2>/dev/null && write=yes
  else
    cat $p >/dev/null 2>&1 && read=yes
    (: >>$p) 2>/dev/null && write=yes
  fi
  echo $p $mode $read $write
done`;

beforeAll(async () => {
  space = await workspace(lab, 'random');
  const preparation = [`mkdir -p ${space.directory}; cd ${space.directory}`];
  const storage = [configMap('conf', { key: 'x' }), secret('creds')];
  const pods = fc
    .sample(anyPod, { seed: SEED, numRuns: PODS, unbiased: true })
    .map(({ shared, own, mounts }, podIndex) => {
      const [volumes, volumeMounts] = [[], []];
      for (const [index, mount] of mounts.entries()) {
        const name = `v${podIndex}-${index}`;
        const [source, ...objects] = volumeFor(mount, name);
        storage.push(...objects);
        volumes.push({ name, ...source });
        volumeMounts.push({
          name,
          mountPath: `/m/${index}`,
          readOnly: mount.readOnly,
          subPath: mount.subPath && mount.kind !== 'hostFile' ? 'key' : undefined,
        });
        if (!/host|local/.test(mount.kind)) continue;
        const make = mount.kind === 'hostFile' ? `: >${name}` : `mkdir -p ${name}/key`;
        preparation.push(
          `${make}; chown -R ${mount.uid}:${mount.gid} ${name}; chmod -R ${mount.mode.toString(8)} ${name}`,
        );
      }
      // containerd refuses a pod's group without its user.
      const securityContext = { ...shared, runAsGroup: shared.runAsUser === undefined ? undefined : shared.runAsGroup };
      return pod(
        `p${podIndex}`,
        { securityContext: own, volumeMounts },
        { securityContext, volumes, automountServiceAccountToken: false },
      );
    });
  await lab.onNode(preparation.join('\n'));
  expect(new Set(Object.values(await space.start(...storage, ...pods)))).toEqual(new Set(['runs']));
  for (const { metadata } of pods) {
    for (const line of (await space.exec(metadata.name, TRY_EACH_MOUNT)).split('\n')) {
      const [path, effective, canRead, canWrite] = line.split(' ');
      truth.set(`${metadata.name} ${path}`, { effective, canRead, canWrite });
    }
  }
  expect(truth.size).toBe(PODS * MOUNTS_IN_POD);
});
afterAll(() => space.remove());

async function mountsUnder(probe: string) {
  const { mounts } = await space.explain(
    ...Array.from({ length: PODS }, (_, index) => `p${index}`),
    `--probe=${probe}`,
  );
  expect(mounts).toHaveLength(truth.size);
  return mounts.map((mount) => ({ mount, real: truth.get(`${mount.pod} ${mount.mountPath}`) }));
}

it("derives the kernel's mode for every mount, and never the wrong access", async () => {
  const all = await mountsUnder('never');
  expect(all.filter(({ mount, real }) => mount.effective !== real.effective || mount.basis !== 'derived')).toEqual([]);
  expect(
    all.filter(({ mount, real }) =>
      ['canRead', 'canWrite'].some((key) => ![real[key], 'unknown'].includes(mount[key])),
    ),
  ).toEqual([]);
  // The sample is worth something only if the declared mode is often wrong in it.
  expect(all.filter(({ mount, real }) => mount.declared !== real.effective).length).toBeGreaterThan(50);
});

it.each(['always', 'exec'])('agrees with a real read and write under --probe=%s', async (probe) => {
  const all = await mountsUnder(probe);
  expect(
    all.filter(
      ({ mount, real }) => mount.basis !== 'observed' || Object.keys(real).some((key) => mount[key] !== real[key]),
    ),
  ).toEqual([]);
  expect(all.filter(({ real }) => real.canRead === 'no').length).toBeGreaterThan(20);
});
