import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '../../src/shared/text.ts';
import { PAUSE_IMAGE } from './image.ts';
import { isBefore, type LabPlan, type NodePlan } from './options.ts';

/** All nodes of a cluster share one network namespace, and so this address. Nothing outside can reach it. */
export const NODE_ADDRESS = '198.18.0.1';
export const API_PORT = 6443;
export const kubeletPort = (nodeNumber: number) => 10300 + nodeNumber;

const CERTIFICATE = '/lab/tls.crt';
const KEY = '/lab/tls.key';
const CONTROLLER_FLAGS = { kubeconfig: '/lab/kubeconfig', 'leader-elect': false, 'secure-port': 0 };

/** Writes state/NODE/: its configuration, and one NAME.service script for each program that init.sh is to start. */
export async function writeServices(dir: string, plan: LabPlan, node: NodePlan) {
  const services = { ...(node.number === 1 ? controlPlane(plan) : {}), ...worker(plan, node) };
  const files = {
    'containerd.toml': CONTAINERD_CONFIG,
    'kubelet.json': JSON.stringify(kubeletConfig(plan)),
    'pods.conflist': JSON.stringify(podNetwork(node)),
    ...Object.fromEntries(Object.entries(services).map(([name, script]) => [`${name}.service`, script])),
  };
  const folder = join(dir, 'state', node.name);
  await mkdir(folder);
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), `${text}\n`);
}

function controlPlane(plan: LabPlan) {
  const podPresets = ['--enable-admission-plugins=PodPreset', '--runtime-config=settings.k8s.io/v1alpha1=true'];
  return {
    // A tmpfs spares every write its fsync.
    etcd: command('etcd', { 'data-dir': '/run/lab-etcd', 'quota-backend-bytes': 8 * 2 ** 30 }),
    apiserver: command(
      'kube-apiserver',
      {
        'advertise-address': NODE_ADDRESS,
        'secure-port': API_PORT,
        'etcd-servers': 'http://127.0.0.1:2379',
        'service-cluster-ip-range': '198.18.1.0/24',
        'allow-privileged': true,
        'authorization-mode': 'RBAC',
        'token-auth-file': '/lab/tokens.csv',
        'client-ca-file': CERTIFICATE,
        'tls-cert-file': CERTIFICATE,
        'tls-private-key-file': KEY,
        'kubelet-client-certificate': CERTIFICATE,
        'kubelet-client-key': KEY,
        'kubelet-preferred-address-types': 'InternalIP',
        'service-account-issuer': 'https://kubernetes.default.svc',
        'service-account-key-file': KEY,
        'service-account-signing-key-file': KEY,
      },
      [...(isBefore(plan.version, '1.20') ? podPresets : []), ...plan.apiserverFlags],
    ),
    // The inner half of the way in from this machine; node.sh runs the outer half.
    relay: `exec socat -b 262144 UNIX-LISTEN:/lab/api.sock,fork,backlog=512 TCP:127.0.0.1:${API_PORT},nodelay`,
    controllers: afterApiServer(
      command('kube-controller-manager', {
        ...CONTROLLER_FLAGS,
        controllers: plan.controllers.join(','),
        // A kubelet that is short of processor time is not to be taken for dead.
        'node-monitor-grace-period': '10m',
        'node-startup-grace-period': '10m',
        'kube-api-qps': 200,
        'kube-api-burst': 400,
        'root-ca-file': CERTIFICATE,
        'service-account-private-key-file': KEY,
        'cluster-signing-cert-file': CERTIFICATE,
        'cluster-signing-key-file': KEY,
      }),
    ),
    ...(plan.scheduler && { scheduler: afterApiServer(command('kube-scheduler', CONTROLLER_FLAGS)) }),
  };
}

function worker(plan: LabPlan, node: NodePlan) {
  const kubelet = command(
    'kubelet',
    {
      config: `/lab/${node.name}/kubelet.json`,
      kubeconfig: '/lab/kubeconfig',
      'node-ip': NODE_ADDRESS,
      port: kubeletPort(node.number),
      'container-runtime-endpoint': 'unix:///run/containerd/containerd.sock',
    },
    [...(isBefore(node.version, '1.24') ? ['--container-runtime=remote'] : []), ...plan.kubeletFlags],
  );
  return {
    containerd: [
      `(until ctr --namespace k8s.io images import /lab/image.tar; do sleep 0.3; done; touch /run/lab-image-loaded) &`,
      command('containerd', { config: `/lab/${node.name}/containerd.toml` }),
    ].join('\n'),
    kubelet: `until [ -e /run/lab-image-loaded ]; do sleep 0.2; done\n${afterApiServer(kubelet)}`,
  };
}

function command(program: string, flags: Record<string, string | number | boolean>, more: string[] = []) {
  const args = [...Object.entries(flags).map(([name, value]) => `--${name}=${value}`), ...more];
  return `exec ${program} ${args.map(shellQuote).join(' ')}`;
}

function afterApiServer(script: string) {
  return `until [ -e /lab/api-ready ]; do sleep 0.2; done\n${script}`;
}

const CONTAINERD_CONFIG = `version = 2

[plugins."io.containerd.grpc.v1.cri"]
disable_apparmor = true
restrict_oom_score_adj = true
sandbox_image = "${PAUSE_IMAGE}"
cni = { bin_dir = "/usr/lib/cni" }`;

function kubeletConfig(plan: LabPlan) {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    featureGates: plan.kubeletGates,
    authentication: { x509: { clientCAFile: CERTIFICATE } },
    staticPodPath: '/etc/kubernetes/manifests',
    fileCheckFrequency: '5s',
    syncFrequency: '10s',
    // A watch that is slow to start fails a healthy pod's mount, with an event.
    configMapAndSecretChangeDetectionStrategy: 'Get',
    maxPods: 250,
    kubeAPIQPS: 200,
    kubeAPIBurst: 400,
    // The node is a guest: it does not manage this machine's resources, and a full disk must not evict its pods.
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    evictionHard: { 'memory.available': '1Mi' },
    imageGCHighThresholdPercent: 100,
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    resolvConf: '',
    healthzPort: 0,
  };
}

function podNetwork(node: NodePlan) {
  const ipam = { type: 'host-local', subnet: `198.19.${node.number}.0/24` };
  return { cniVersion: '0.4.0', name: 'pods', plugins: [{ type: 'ptp', ipam }] };
}
