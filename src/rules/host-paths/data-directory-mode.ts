import { reactionTo } from '../../declared/programs/program.ts';
import { PROGRAMS } from '../../declared/programs/table.ts';
import { joinPath } from '../../linux/paths.ts';
import { fsGroupEffectOn } from '../../model/access/fs-group.ts';
import { onNode } from '../../model/node/host-path.ts';
import { lookInside } from '../../model/node/observed.ts';
import { rootOf, type Item } from '../../model/pod/contents.ts';
import { mountHolding, subPathText, type Mount } from '../../model/pod/pod.ts';
import { programOf } from '../../model/pod/program.ts';
import { isExternal } from '../../model/pod/volume.ts';
import { unknown, valueOf } from '../../shared/fact.ts';
import { octal, shellQuote } from '../../shared/text.ts';
import { defineRule, need } from '../rule.ts';
import { isAtStake } from '../support/stakes.ts';

export const dataDirectoryMode = defineRule({
  id: 'data-directory-mode',
  group: 'Host paths',
  summary: "A known program's data directory has a mode that the program objects to.",
  severity: 'error where that version refuses to start; otherwise warning, or info if others have no access',
  symptoms: PROGRAMS.flatMap(({ data }) => data?.mode?.symptoms ?? []),
  cause:
    'The kubelet creates a host path with mode 0755, an emptyDir is 0777, and fsGroup adds bits for the group. ' +
    "The rule knows a program by its image, container name or command, finds the directory in its flags or variables, and takes the version from the image's tag.",
  fix: 'Run `chmod 700` on the directory, or point the program at a directory beneath the mount, which it then creates itself.',
  container(container) {
    const { pod } = container;
    const { name, version, dataDirectory, program } = programOf(container) ?? {};
    const demand = program?.data?.mode;
    if (!demand || dataDirectory === undefined) return undefined;
    const what = `the mode of ${name}'s data directory`;
    const directory = dataDirectory ?? need<string>(unknown('unsupported', 'the spec does not show where it is'), what);
    const held = mountHolding(container, directory);
    const item = held && itemAt(held.mount, held.below, what);
    if (!held || item?.stat.kind !== 'directory' || demand.allowed.includes(item.stat.mode & 0o777)) return undefined;

    const { mount, below } = held;
    const { host } = mount.volume;
    const mode = octal(item.stat.mode & 0o777);
    const reaction = reactionTo(demand, version);
    const hostPath = host && joinPath(host.path, subPathText(mount) ?? '', below);
    const exists = item.basis === 'observed';
    const setsUp = ({ container: other, volume, declared }: Mount): boolean =>
      other.type === 'init' && volume === mount.volume && declared === 'rw';
    const provedRight = reaction === 'refuses' && container.state.phase === 'running' && !container.state.trouble;
    if (!exists && provedRight) return undefined;
    if (!exists && pod.mounts.some(setsUp)) need(unknown('unsupported', 'an init container may set it'), what);
    const widened =
      pod.spec.securityContext?.fsGroup !== undefined && valueOf(fsGroupEffectOn(mount.volume, pod))?.applies;
    const beneath = `set --${program.data?.flag} to ${joinPath(directory, 'data')}, which ${name} creates as 0700 (move any data there first)`;
    return {
      mount,
      severity: reaction === 'refuses' ? 'error' : item.stat.mode & 0o007 ? 'warning' : 'info',
      message: `${name}'s data directory ${directory} ${exists || !host ? 'is' : 'will be created'} ${mode}, not 0700`,
      declared: '0700',
      actual: mode,
      notes: [
        reaction === 'refuses' && `${name} ${version} refuses to start with any other mode`,
        reaction === 'warns' && `${name} ${version} only warns of it`,
        reaction !== 'refuses' && `${name} ${demand.strictVersions} refuse to start with any other mode`,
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

function itemAt(mount: Mount, below: string, what: string): Item | undefined {
  if (below === '') {
    const root = rootOf(mount);
    return root && need(root, what, isAtStake(mount));
  }
  // Beneath the mount the program makes the directory itself, so only one that is there already can be wrong.
  const seen = lookInside(mount, below);
  const walk =
    isExternal(mount.volume) && !mount.pod.shape.planned ? need(seen, what, isAtStake(mount)) : valueOf(seen);
  return walk?.end === 'found' ? { stat: walk.stat, basis: 'observed' } : undefined;
}
