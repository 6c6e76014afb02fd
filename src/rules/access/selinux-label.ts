import { isSystemPath, isSystemRoot, isWithin } from '../../linux/paths.ts';
import { isRemote } from '../../model/access/access.ts';
import { failureOfVolume } from '../../model/failure/failures.ts';
import { hostItemsOf, labelVerdictOn, type HostItem } from '../../model/node/host-items.ts';
import { onNode } from '../../model/node/host-path.ts';
import { lookInside } from '../../model/node/observed.ts';
import { domainOf, levelOf, parseLabel, sameCategories, whyNoVerdict, type Domain } from '../../model/node/selinux.ts';
import { driverOf, fileSystemOf, isOnNfs } from '../../model/node/storage.ts';
import { rootOf } from '../../model/pod/contents.ts';
import { replicasOf, sharersOf } from '../../model/pod/neighbours.ts';
import type { Mount } from '../../model/pod/pod.ts';
import { isExternal } from '../../model/pod/volume.ts';
import { unknown, valueOf } from '../../shared/fact.ts';
import { listOf, shellQuote } from '../../shared/text.ts';
import { defineRule, need, type Draft } from '../rule.ts';
import { hostField, hostPathOf } from '../support/phrases.ts';

export const selinuxLabel = defineRule({
  id: 'selinux-label',
  group: 'Access',
  summary: 'An SELinux label denies the container a host path, or pods that share a volume have different levels.',
  severity: 'error where SELinux is enforced on a confined container; otherwise info',
  symptoms: [
    '`Permission denied` for root, on some nodes only, with `avc: denied` in the audit log',
    'Static pods of the control plane crash-loop on one controller',
    '`conflicting SELinux labels of volume`',
  ],
  cause:
    'Host paths are never relabelled for a pod. A confined container needs a type that it may use, such as container_file_t, and must hold every category of the label; the user field does not matter. ' +
    "Files keep their label when they are moved, so a directory's own label can be right and its files' wrong. " +
    "The rule reads the labels of the path and of the entries directly in it, and asks the node's own policy about them. A network file system has one label for all its files, and a boolean of the policy decides on it.",
  fix: 'Relabel with `chcon -R -t container_file_t -l s0`, and make it last with `semanage fcontext`. Give pods that share a volume one `seLinuxOptions.level`.',
  absorbs: ['write-failed', 'export-denied'],
  *mount(mount) {
    const replicas = replicasOf(mount);
    if (!isExternal(mount.volume)) return;
    const domain = domainOf(
      mount.container,
      replicas.map(({ container }) => container),
    );
    if (mount.volume.claim) yield* sharedLevels(mount, domain);
    yield* networkLabel(mount, domain);
    if (mount.volume.host && !mount.volume.host.local && !networkBooleanOf(mount))
      yield* hostLabels(mount, domain, replicas);
  },
});

function isEnforced({ pod }: Mount, domain: Domain): boolean {
  return valueOf(pod.observation)?.selinux === 'enforcing' && domain.confined === 'yes';
}

function enforcementNote({ pod }: Mount, domain: Domain): string {
  const state = valueOf(pod.observation)?.selinux;
  if (state === undefined || state === 'unknown') return 'whether the node enforces SELinux was not seen';
  if (state !== 'enforcing') return `SELinux is ${state} on the node, so nothing is denied today`;
  const confinement = { yes: 'is', no: 'is not', unknown: 'may be' }[domain.confined];
  return `the node enforces SELinux, and the container ${confinement} confined: ${domain.evidence}`;
}

function* hostLabels(mount: Mount, domain: Domain, replicas: readonly Mount[]): Iterable<Draft> {
  const { pod, container, spec } = mount;
  const what = `the SELinux label of ${mount.volume.host?.written}`;
  const node = need(pod.observation, hostPathOf(mount));
  const walk = valueOf(lookInside(mount));
  const matters = node.selinux === 'enforcing' && domain.confined !== 'no';
  if (matters && walk?.end === 'missing' && rootOf(mount))
    need(unknown('unsupported', 'the path gets its label when it is created'), what);
  if (walk?.end !== 'found') return;
  if (matters && !node.labelsRead) need(unknown('unsupported', 'the node has no stat program that reads labels'), what);

  const items = hostItemsOf(mount, walk).map((item) => ({ ...item, ...labelVerdictOn(mount, domain, item.stat) }));
  const denied = items.filter(({ verdict }) => verdict === 'no');
  const [first] = denied;
  const isSystem = isSystemRoot(mount.volume.host?.path ?? '');
  if (first && !(isSystem && domain.confined === 'no')) {
    const ownIsRight = first.name !== '';
    const label = parseLabel(first.stat.label);
    const relabel = `chcon -R -t container_file_t -l s0 ${shellQuote(walk.resolved)}`;
    yield {
      severity: isEnforced(mount, domain) ? 'error' : 'info',
      message: `SELinux ${isEnforced(mount, domain) ? 'does' : 'would'} not let container "${container.name}" ${first.action} ${ownIsRight ? 'files in ' : ''}${spec.mountPath}`,
      actual: first.because === 'type' ? (label?.type ?? '') : `level ${label?.level}`,
      notes: [
        `${onNode(pod, first.path)} is labelled ${first.stat.label}${first.because === 'categories' ? ', with categories that the container lacks' : ''}`,
        denied.length > 1 && `also denied: ${listOf(denied.slice(1).map(({ name }) => name))}`,
        healthyPeer(first, domain, replicas),
        enforcementNote(mount, domain),
        ownIsRight &&
          `the directory's own label is right${isWithin(walk.resolved, '/etc/kubernetes') ? ": the files may have arrived after the kubelet's start had relabelled it, so restarting the kubelet may mend them" : ', so the files were probably moved in'}`,
      ],
      field: hostField(mount, 'path'),
      ...(isSystemPath(walk.resolved) && !isWithin(walk.resolved, '/etc/kubernetes')
        ? { help: 'do not relabel a system directory: give the container an seLinuxOptions.type that may use it' }
        : { onNode: relabel }),
    };
  }
  if (!matters) return;
  if (first && domain.confined === 'unknown')
    need(unknown('unsupported', domain.evidence), 'whether SELinux confines the container');
  const strange = items.find(({ verdict }) => verdict === 'unknown');
  if (strange && !first) need(unknown('unsupported', whyNoVerdict(strange.stat)), what);
}

/** By the type of a network file system, the booleans of Fedora's policy and of the reference policy that open it. */
const BOOLEANS: ReadonlyMap<string, string> = new Map([
  ['nfs_t', 'virt_use_nfs (on Debian, container_use_nfs)'],
  ['cifs_t', 'virt_use_samba (on Debian, container_use_samba)'],
  ['cephfs_t', 'container_use_cephfs'],
]);

function networkBooleanOf(mount: Mount): string | undefined {
  return BOOLEANS.get(parseLabel(valueOf(rootOf(mount))?.stat.label)?.type ?? '');
}

function* networkLabel(mount: Mount, domain: Domain): Iterable<Draft> {
  const stat = valueOf(rootOf(mount))?.stat;
  const boolean = networkBooleanOf(mount);
  if (!stat || !boolean || !isEnforced(mount, domain)) return;
  const { verdict, action } = labelVerdictOn(mount, domain, stat);
  if (verdict === 'unknown')
    need(unknown('unsupported', "the node's policy could not be asked"), `the SELinux boolean ${boolean}`);
  if (verdict !== 'no') return;
  yield {
    severity: 'error',
    message: `SELinux does not let container "${mount.container.name}" ${action} ${mount.spec.mountPath}`,
    actual: parseLabel(stat.label)?.type ?? '',
    notes: [`every file there is labelled ${stat.label}, and cannot be relabelled`, enforcementNote(mount, domain)],
    help: `on every node, turn the boolean ${boolean} on, with \`setsebool -P\``,
  };
}

const FILE_SHARE_DRIVERS =
  /^(smb\.csi\.k8s\.io|file\.csi\.azure\.com|gcsfuse\.csi\.storage\.gke\.io|s3\.csi\.aws\.com)$/;

/** The runtime relabels a claim for each pod, unless its file system keeps no labels. */
function isRelabelled(mount: Mount): boolean {
  if (isOnNfs(mount) || FILE_SHARE_DRIVERS.test(driverOf(mount) ?? '')) return false;
  return !isRemote(mount) || (fileSystemOf(mount)?.superOptions.includes('seclabel') ?? false);
}

function healthyPeer({ name }: HostItem, domain: Domain, replicas: readonly Mount[]): string | undefined {
  for (const replica of replicas) {
    const walk = valueOf(lookInside(replica));
    const same = walk?.end === 'found' ? hostItemsOf(replica, walk).find((item) => item.name === name) : undefined;
    if (same && labelVerdictOn(replica, domain, same.stat).verdict === 'yes')
      return `on ${replica.pod.subject.node} it is ${same.stat.label}`;
  }
  return undefined;
}

function* sharedLevels(mount: Mount, domain: Domain): Iterable<Draft> {
  const { pod, volume, container } = mount;
  const level = levelOf(container);
  const failure = failureOfVolume(pod, volume);
  const refused = failure !== undefined && /SELinux label/i.test(failure);
  const other =
    level && isRelabelled(mount)
      ? sharersOf(mount).find((m) => !sameCategories(level, levelOf(m.container) ?? level))
      : undefined;
  if (!other && !refused) return;
  yield {
    severity: refused || isEnforced(mount, domain) ? 'error' : 'info',
    message: `pods with different SELinux levels share the claim at ${mount.spec.mountPath}`,
    declared: level,
    actual: other ? `shared with ${levelOf(other.container)}` : 'labels conflict',
    notes: [
      other &&
        `${other.pod.workload.label} has the level ${levelOf(other.container)}, and files labelled for one are closed to the other`,
      refused ? `the kubelet says: ${failure}` : enforcementNote(mount, domain),
    ],
    help: 'give every pod that uses the claim the same seLinuxOptions.level',
  };
}
