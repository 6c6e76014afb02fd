import { valueOf } from '../../shared/fact.ts';
import { observedContainer } from './observed.ts';
import type { Verdict } from '../access/permission.ts';
import type { Container } from '../pod/pod.ts';

export interface Label {
  readonly type: string;
  readonly level: string;
  readonly categories: ReadonlySet<number>;
}

const MOST_CATEGORIES = 1024;

export function parseLabel(text: string | undefined): Label | undefined {
  const [, , type, ...level] = (text ?? '').split(':');
  return type ? { type, level: level.join(':'), categories: categoriesOf(level.join(':')) } : undefined;
}

/** Of a range, those of its high end. */
function categoriesOf(level: string): Set<number> {
  const categories = new Set<number>();
  for (const [, from, to] of (level.split('-').at(-1) ?? '').matchAll(/c(\d+)(?:\.c(\d+))?/g)) {
    const last = Math.min(Number(to ?? from), MOST_CATEGORIES);
    for (let category = Number(from); category <= last; category++) categories.add(category);
  }
  return categories;
}

export function sameCategories(left: string, right: string): boolean {
  const [a, b] = [categoriesOf(left), categoriesOf(right)];
  return a.size === b.size && [...a].every((category) => b.has(category));
}

/** What container_t may do with each type, from container-selinux 2.250 and Fedora's policy. */
const WRITABLE_TYPES = /^(container_file_t|svirt_sandbox_file_t|fusefs_t|nfs_t)$/;
const READABLE_TYPES =
  /^(container_ro_file_t|container_share_t|etc_t|usr_t|bin_t|lib_t|boot_t|src_t|etc_runtime_t|system_conf_t|system_db_t)$/;
const DENIED_TYPES =
  /^(kubernetes_file_t|(container_)?var_(lib_|run_)?t|var_log_t|container_log_t|(user|admin|ssh)_home(_dir)?_t|home_root_t|unlabeled_t|default_t|(user_)?tmp_t|mnt_t|shadow_t|cert_t|cifs_t|cephfs_t)$/;
const LOG_TYPES = /_log_t$/;
const UNCONFINED_TYPES = /^(spc_t|unconfined_t|unconfined_service_t|container_runtime_t|kernel_t|super_t|control_t)$/;
const MODELLED_DOMAINS = /^(container_t|svirt_lxc_net_t|container_init_t|container_logreader_t|container_logwriter_t)$/;

export interface Domain {
  readonly confined: Verdict;
  readonly type: string;
  /** Undefined where the runtime picks a pair at random. */
  readonly categories?: ReadonlySet<number>;
  readonly evidence: string;
}

export function levelOf({ pod, spec }: Container): string | undefined {
  return (spec.securityContext?.seLinuxOptions ?? pod.spec.securityContext?.seLinuxOptions)?.level;
}

/** The SELinux domain of a container. `peers` are the same container elsewhere, for when this one has no process. */
export function domainOf(container: Container, peers: readonly Container[] = []): Domain {
  const labelOf = (other: Container): string | undefined => valueOf(observedContainer(other))?.identities[0]?.label;
  const { pod, spec } = container;
  const label = parseLabel(labelOf(container));
  if (label) {
    const evidence = `it runs as ${label.type}:${label.level}`;
    return {
      confined: UNCONFINED_TYPES.test(label.type) ? 'no' : 'yes',
      type: label.type,
      categories: label.categories,
      evidence,
    };
  }
  const type =
    (spec.securityContext?.seLinuxOptions ?? pod.spec.securityContext?.seLinuxOptions)?.type ?? 'container_t';
  const level = levelOf(container);
  const domain = (confined: Verdict, evidence: string): Domain => ({
    confined,
    type,
    categories: level === undefined ? undefined : categoriesOf(level),
    evidence,
  });
  if (spec.securityContext?.privileged) return domain('no', 'it is privileged');
  if (UNCONFINED_TYPES.test(type)) return domain('no', `it asks for the type ${type}`);
  const peer = parseLabel(peers.map(labelOf).find(Boolean));
  if (peer) return domain(UNCONFINED_TYPES.test(peer.type) ? 'no' : 'yes', `a replica runs as ${peer.type}`);
  const sharesHost = pod.spec.hostPID || pod.spec.hostIPC || pod.spec.hostNetwork;
  if (valueOf(pod.kubelet.node)?.runtime.startsWith('cri-o')) {
    return sharesHost
      ? domain('no', 'CRI-O does not confine a pod in host namespaces')
      : domain('yes', 'CRI-O confines it');
  }
  const neighbours = [...(valueOf(pod.observation)?.containers.values() ?? [])];
  const confinesOthers = neighbours.some(({ identities }) =>
    MODELLED_DOMAINS.test(parseLabel(identities[0]?.label)?.type ?? ''),
  );
  return confinesOthers && !sharesHost
    ? domain('yes', 'the runtime confines other containers there')
    : domain('unknown', 'it has no process with a label, and containerd confines containers only if configured to');
}

export interface LabelVerdict {
  readonly verdict: Verdict;
  readonly because?: 'type' | 'categories';
}

/** What the policy says to a confined container. The user field of a label never bears on reading or writing. */
export function labelPermits(domain: Domain, text: string | undefined, action: 'read' | 'write'): LabelVerdict {
  const label = parseLabel(text);
  const modelled = MODELLED_DOMAINS.test(domain.type) || UNCONFINED_TYPES.test(domain.type);
  if (!label || !modelled) return { verdict: 'unknown' };
  const readsLogs =
    domain.type === 'container_logwriter_t' || (domain.type === 'container_logreader_t' && action === 'read');
  if (readsLogs && LOG_TYPES.test(label.type)) return { verdict: 'yes' };
  if (DENIED_TYPES.test(label.type)) return { verdict: 'no', because: 'type' };
  if (READABLE_TYPES.test(label.type))
    return action === 'read' ? { verdict: 'yes' } : { verdict: 'no', because: 'type' };
  if (!WRITABLE_TYPES.test(label.type)) return { verdict: 'unknown' };
  const held = [...label.categories].every((category) => domain.categories?.has(category));
  return held ? { verdict: 'yes' } : { verdict: 'no', because: 'categories' };
}

/** The verdict where it is enforced on this container, and `yes` elsewhere. */
export function enforcedVerdict(container: Container, label: string | undefined, action: 'read' | 'write'): Verdict {
  if (valueOf(container.pod.observation)?.selinux !== 'enforcing') return 'yes';
  const domain = domainOf(container);
  if (domain.confined === 'no') return 'yes';
  const { verdict } = labelPermits(domain, label, action);
  return verdict === 'no' && domain.confined === 'unknown' ? 'unknown' : verdict;
}
