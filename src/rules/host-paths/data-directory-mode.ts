import { rootOf, type Item } from '../../model/pod/contents.ts';
import { reactionToWideMode } from '../../declared/programs/etcd.ts';
import { unknown, valueOf } from '../../shared/fact.ts';
import { fsGroupEffectOn } from '../../model/access/fs-group.ts';
import { onNode } from '../../model/node/host-path.ts';
import { lookInside } from '../../model/node/observed.ts';
import { joinPath } from '../../linux/paths.ts';
import { mountHolding, subPathText, type Mount } from '../../model/pod/pod.ts';
import { isExternal } from '../../model/pod/volume.ts';
import { octal, shellQuote } from '../../shared/text.ts';
import { defineRule, need } from '../rule.ts';

const WHAT = "the mode of etcd's data directory";

export const dataDirectoryMode = defineRule({
  id: 'data-directory-mode',
  group: 'Host paths',
  summary: "etcd's data directory is not 0700.",
  severity: 'error where that version of etcd refuses to start; otherwise warning, or info if others have no access',
  symptoms: [
    '`cannot access data directory: directory "/var/lib/etcd","drwxr-xr-x" exist without desired file permission "-rwx------"`',
    '`check file permission` among the warnings of etcd',
  ],
  cause:
    'The kubelet creates a host path with mode 0755, an emptyDir is 0777, and fsGroup adds bits for the group. ' +
    'etcd 3.3.23, 3.3.24 and 3.4.10 to 3.4.12 refuse any mode but 0700; later versions warn. ' +
    "The rule recognises etcd by its image, container name or command, finds the directory in `--data-dir` or `ETCD_DATA_DIR`, and takes the version from the image's tag.",
  fix: 'Run `chmod 700` on the directory, or point etcd at a directory beneath the mount, which it then creates itself.',
  container(container) {
    const { pod } = container;
    const etcd = pod.shape.programs?.[container.name]?.etcd;
    if (!etcd) return undefined;
    const directory =
      etcd.dataDirectory ?? need<string>(unknown('unsupported', 'the spec does not show where it is'), WHAT);
    const held = mountHolding(container, directory);
    const item = held && itemAt(held.mount, held.below);
    if (!held || item?.stat.kind !== 'directory' || (item.stat.mode & 0o777) === 0o700) return undefined;

    const { mount, below } = held;
    const { host } = mount.volume;
    const mode = octal(item.stat.mode & 0o777);
    const reaction = reactionToWideMode(etcd);
    const hostPath = host && joinPath(host.path, subPathText(mount) ?? '', below);
    const exists = item.basis === 'observed';
    const setsUp = ({ container: other, volume, declared }: Mount): boolean =>
      other.type === 'init' && volume === mount.volume && declared === 'rw';
    const provedRight = reaction === 'refuses' && container.state.phase === 'running' && !container.state.trouble;
    if (!exists && provedRight) return undefined;
    if (!exists && pod.mounts.some(setsUp)) need(unknown('unsupported', 'an init container may set it'), WHAT);
    const widened =
      pod.spec.securityContext?.fsGroup !== undefined && valueOf(fsGroupEffectOn(mount.volume, pod))?.applies;
    const beneath = `set --data-dir to ${joinPath(directory, 'data')}, which etcd creates as 0700 (move any data there first)`;
    return {
      mount,
      severity: reaction === 'refuses' ? 'error' : item.stat.mode & 0o007 ? 'warning' : 'info',
      message: `etcd's data directory ${directory} ${exists || !host ? 'is' : 'will be created'} ${mode}, not 0700`,
      declared: '0700',
      actual: mode,
      notes: [
        reaction === 'refuses' && `etcd ${etcd.version} refuses to start with any other mode`,
        reaction === 'warns' && `etcd ${etcd.version} only warns of it`,
        reaction !== 'refuses' && 'etcd 3.3.23, 3.3.24 and 3.4.10 to 3.4.12 refuse to start with any other mode',
        hostPath &&
          mode === '0755' &&
          `a host path that is left for the kubelet to create is 0755: ${onNode(pod, hostPath)}`,
        widened && 'fsGroup adds bits for the group at every start',
      ],
      ...(widened
        ? { help: 'remove fsGroup, or have an init container run chmod 700 on the directory' }
        : hostPath
          ? { onNode: `${exists ? 'chmod 700' : 'mkdir -p -m 700'} ${shellQuote(hostPath)}` }
          : { help: beneath }),
    };
  },
});

function itemAt(mount: Mount, below: string): Item | undefined {
  if (below === '') {
    const root = rootOf(mount);
    return root && need(root, WHAT);
  }
  // Beneath the mount etcd makes the directory itself, so only one that is there already can be wrong.
  const seen = lookInside(mount, below);
  const walk = isExternal(mount.volume) && !mount.pod.shape.planned ? need(seen, WHAT) : valueOf(seen);
  return walk?.end === 'found' ? { stat: walk.stat, basis: 'observed' } : undefined;
}
