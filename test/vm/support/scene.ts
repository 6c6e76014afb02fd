import { afterAll, beforeAll, expect } from 'vitest';
import { eventually, sharedLab } from '../../cluster/support/lab.ts';
import { pod, workspace } from '../../cluster/support/pods.ts';
import { GUEST, inGuest } from './guest.ts';

export const lab = sharedLab();
export const guest = (script: string) => inGuest(lab, script);

/** A pod on the guest with each volume mounted at /m/NAME. A volume's `mount` goes to its mount. */
export function podOf(name: string, sources: Record<string, object>, container: object = {}, spec: object = {}) {
  const entries = Object.entries<any>(sources);
  const volumeMounts = entries.map(([key, { mount }]) => ({ name: key, mountPath: `/m/${key}`, ...mount }));
  const volumes = entries.map(([key, { mount, ...source }]) => ({ name: key, ...source }));
  // A network of its own would take seconds to set up.
  const placement = {
    hostNetwork: true,
    nodeSelector: undefined,
    nodeName: GUEST,
    automountServiceAccountToken: false,
  };
  return pod(name, { volumeMounts, ...container }, { ...placement, restartPolicy: 'Never', volumes, ...spec });
}

const TRY_EACH_MOUNT = `for p in /m/*; do
  read=no write=no
  ls $p/. >/dev/null 2>&1 && read=yes
  (: >$p/new) 2>/dev/null && rm $p/new && write=yes
  echo $p $read $write
done`;

/** A namespace for one file's pods. They are never restarted, so a crashed one stays as it is and costs nothing. */
export function scene(prefix: string) {
  let space: Awaited<ReturnType<typeof workspace>>;
  beforeAll(async () => {
    space = await workspace(lab, prefix);
  });
  afterAll(() => space?.remove());
  return {
    get space() {
      return space;
    },
    /** Waits first for the last debug pod to go, which takes the guest a while. */
    async explain(...args: string[]) {
      const debugPods = () => space.kubectl('get', 'pods', '--selector=app.kubernetes.io/managed-by', '--output=name');
      await eventually(async () => expect(await debugPods()).toBe(''), 480_000);
      return space.explain(...args, '--probe-timeout=600s');
    },
    /** By mount path, what a real read and a real write give. */
    async truthIn(name: string) {
      const rows = (await space.exec(name, TRY_EACH_MOUNT)).split('\n').map((line) => line.split(' '));
      return Object.fromEntries(rows.map(([path, read, write]) => [path, `${read} ${write}`]));
    },
  };
}

export function accessIn({ mounts }, name: string) {
  const own = mounts.filter((mount) => mount.pod === name);
  return Object.fromEntries(own.map(({ mountPath, canRead, canWrite }) => [mountPath, `${canRead} ${canWrite}`]));
}

/** `RULE SEVERITY PATH: ACTUAL` for each error and warning of a pod. */
export function alarmsIn({ findings }, name: string) {
  return findings
    .filter(({ pods, severity }) => pods.includes(name) && severity !== 'info')
    .map(({ rule, severity, path, actual }) => `${rule} ${severity} ${path}: ${actual}`)
    .sort();
}

/** The mount paths at which a verdict is sure and wrong. */
export function contradictions(said: Record<string, string>, truth: Record<string, string>) {
  const agrees = (path: string) =>
    said[path].split(' ').every((verdict, index) => verdict === 'unknown' || verdict === truth[path].split(' ')[index]);
  return Object.keys(truth).filter((path) => !agrees(path));
}
