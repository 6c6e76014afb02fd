import { afterAll, beforeAll, expect, it } from 'vitest';
import { alarmsOf } from '../../support/report.ts';
import { startLab, type Lab } from '../support/lab.ts';
import { configMap, pod, workspace } from '../support/pods.ts';

const privileged = { privileged: true };

/** `HOST_PATH[=MOUNT_PATH] [OPTION…]`, where an option is `ro`, a propagation or a hostPath type. */
const AGENTS = {
  cni: {
    securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
    spec: { hostNetwork: true },
    mounts: ['/run/flannel', '/opt/cni/bin', '/etc/cni/net.d', '/run/xtables.lock FileOrCreate'],
  },
  'privileged-cni': {
    securityContext: privileged,
    spec: { hostNetwork: true },
    mounts: [
      '/var/run/calico DirectoryOrCreate',
      '/var/lib/calico DirectoryOrCreate',
      '/sys/fs DirectoryOrCreate',
      '/proc=/nodeproc ro',
      '/var/log/calico/cni ro',
      '/var/run/nodeagent DirectoryOrCreate',
    ],
  },
  'node-exporter': {
    securityContext: {
      runAsUser: 65534,
      runAsGroup: 65534,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'], add: ['SYS_TIME'] },
    },
    spec: { hostNetwork: true, hostPID: true },
    mounts: ['/sys=/host/sys ro HostToContainer', '/=/host/root ro HostToContainer', '/proc=/host/proc ro'],
  },
  falco: {
    securityContext: privileged,
    mounts: [
      ...[
        '/boot=/host/boot ro',
        '/usr=/host/usr ro',
        '/etc=/host/etc ro',
        '/dev=/host/dev ro',
        '/proc=/host/proc',
        '/sys/module',
      ],
      ...[
        '/var/run/docker.sock',
        '/run/containerd/containerd.sock',
        '/run/crio/crio.sock',
        '/run/podman/podman.sock',
      ].map((path) => `${path}=/host${path}`),
    ],
  },
  'csi-node': {
    securityContext: privileged,
    mounts: [
      '/var/lib/kubelet Directory Bidirectional',
      '/var/lib/kubelet/plugins/example.csi=/csi DirectoryOrCreate',
      '/var/lib/kubelet/plugins_registry=/registration Directory',
      '/dev Directory',
    ],
  },
  'log-shipper': {
    mounts: [
      '/var/log ro',
      '/var/lib/docker/containers ro',
      '/run/log/journal ro',
      '/etc/machine-id ro File',
      '/var/fluent-bit/state',
    ],
  },
  'narrow-log-shipper': {
    securityContext: { capabilities: { drop: ['ALL'] } },
    mounts: ['/var/log/containers ro', '/var/log/pods ro'],
  },
  'kube-proxy': {
    securityContext: privileged,
    spec: { hostNetwork: true },
    mounts: ['/run/xtables.lock FileOrCreate', '/usr/lib=/lib/modules ro'],
  },
  kured: { securityContext: privileged, spec: { hostPID: true }, mounts: ['/var/run=/sentinel ro Directory'] },
  'kube-apiserver': {
    spec: { hostNetwork: true },
    mounts: [
      '/etc/ssl/certs ro DirectoryOrCreate',
      '/etc/kubernetes/pki ro DirectoryOrCreate',
      '/usr/share/ca-certificates ro DirectoryOrCreate',
    ],
  },
  'kube-controller-manager': {
    spec: { hostNetwork: true },
    mounts: ['/etc/kubernetes/controller-manager.conf ro FileOrCreate', '/etc/kubernetes/pki ro DirectoryOrCreate'],
  },
  etcd: {
    command: ['sh', '-c', 'sleep 1d', 'etcd', '--data-dir=/var/lib/etcd'],
    spec: { hostNetwork: true },
    mounts: ['/var/lib/etcd DirectoryOrCreate', '/etc/kubernetes/pki/etcd DirectoryOrCreate'],
  },
};

/** What such agents expect of a node. */
const PREPARATION = `
  mkdir -p /boot /etc/ssl/certs /etc/kubernetes/pki/etcd; install -d -m 700 /var/lib/etcd
  install -m 600 /dev/null /etc/kubernetes/controller-manager.conf; install -m 600 /dev/null /etc/kubernetes/pki/ca.key
  for n in 1 2 3; do ln -s /usr/share/ca-certificates/$n.crt /etc/ssl/certs/$n.pem; done`;

function agentPod(name: string, { mounts, spec = {}, ...container }) {
  const parts = mounts.map((text, index) => {
    const [paths, ...options] = text.split(' ');
    const [path, mountPath = path] = paths.split('=');
    const mountPropagation = options.find((option) => ['HostToContainer', 'Bidirectional'].includes(option));
    const type = options.find((option) => option !== 'ro' && option !== mountPropagation);
    return [
      { name: `v${index}`, mountPath, readOnly: options.includes('ro') || undefined, mountPropagation },
      { name: `v${index}`, hostPath: { path, type } },
    ];
  });
  const volumeMounts = [...parts.map(([mount]) => mount), { name: 'conf', mountPath: '/etc/agent' }];
  const volumes = [...parts.map(([, volume]) => volume), { name: 'conf', configMap: { name: 'conf' } }];
  return pod(name, { ...container, volumeMounts }, { ...spec, volumes });
}

/** Agents mount the whole node, and would keep other tests' mounts busy. */
let lab: Lab;
beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab?.stop());

it('raises no alarm about node agents on a node that has what they expect', async () => {
  const space = await workspace(lab, 'agents');
  await lab.onNode(PREPARATION);
  const outcomes = await space.start(
    configMap('conf'),
    ...Object.entries(AGENTS).map(([name, agent]) => agentPod(name, agent)),
  );
  expect(outcomes).toEqual(Object.fromEntries(Object.keys(AGENTS).map((name) => [name, 'runs'])));

  const report = await space.audit('--probe=always');
  expect(alarmsOf(report)).toEqual([]);
  expect(report.unchecked).toEqual([]);
  expect(report.findings.filter(({ rule }) => rule === 'hostpath-auto-created')).toHaveLength(3);
});
