import { spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { output } from '../../../scripts/tools/process.ts';
import { shellQuote } from '../../../src/shared/text.ts';
import { eventually } from '../../lab/eventually.ts';
import type { Lab } from '../../lab/lab.ts';
import { buildGuest, GUEST_FILES } from './build.ts';

export const GUEST = 'vm';
/** QEMU's own addresses for the guest, and for the loopback outside it. */
const ADDRESS = '10.0.2.15';
const OUTSIDE = '10.0.2.2';
const SHELL_PORT = 2222;
const KUBELET_PORT = 10250;

const KERNEL_ARGUMENTS = [
  ...['console=ttyS0', 'quiet', 'panic=-1', 'net.ifnames=0', 'security=selinux', 'enforcing=1'],
  // Emulation is slow enough without these, and would set the watchdogs off.
  ...['audit=0', 'mitigations=off', 'nowatchdog', 'no_timer_check', 'tsc=reliable'],
];

const KUBELET_CONFIG = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  authentication: { x509: { clientCAFile: '/lab/tls.crt' } },
  containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  cgroupDriver: 'systemd',
  featureGates: { ImageVolume: true },
  configMapAndSecretChangeDetectionStrategy: 'Get',
  runtimeRequestTimeout: '10m',
  // An emulated processor would spend a container's whole quota on starting it.
  cpuCFSQuota: false,
  // Measuring disks would take much of the processor that is left.
  localStorageCapacityIsolation: false,
  volumeStatsAggPeriod: '1h',
  makeIPTablesUtilChains: false,
  resolvConf: '',
};

const POD_NETWORK = {
  cniVersion: '0.4.0',
  name: 'pods',
  plugins: [{ type: 'ptp', ipam: { type: 'host-local', subnet: '198.19.200.0/24' } }],
};

/** Runs a bash script as root in the guest. The first command that fails throws. */
export async function inGuest(lab: Lab, script: string) {
  const request = `bash -ec ${shellQuote(script)} </dev/null 2>&1; printf '\\nexit %s' $?; exit\n`;
  const reply = await lab.onNode(`printf %s ${shellQuote(request)} | socat -t 600 - TCP:${ADDRESS}:${SHELL_PORT}`);
  if (!reply.endsWith('\nexit 0')) throw new Error(`in the guest: ${script}\n${reply}`);
  return reply.slice(0, -'\nexit 0'.length);
}

/** Joins an emulated node to the cluster. It has two blank disks, /dev/vdc and /dev/vdd, and ends with the cluster. */
export async function startGuest(lab: Lab) {
  const built = await buildGuest();
  const folder = join(lab.dir, 'state', GUEST);
  await writeDisks(lab, folder);
  // QEMU listens on the guest's own address, where the API server looks for the kubelet.
  await lab.onNode(`ip route replace local ${ADDRESS} dev lo src 127.0.0.1`);
  const forwards = [KUBELET_PORT, SHELL_PORT].map((port) => `hostfwd=tcp:${ADDRESS}:${port}-:${port}`);
  const drives = [`${built}/disk,snapshot=on`, 'lab.img,readonly=on', 'c.img,cache=unsafe', 'd.img,cache=unsafe'];
  const qemu = [
    ...'qemu-system-x86_64 -accel tcg,tb-size=1024 -cpu qemu64,+rdrand -m 2560 -nodefaults -no-reboot'.split(' '),
    ...['-display', 'none', '-serial', 'stdio', '-nic', ['user,model=virtio-net-pci,ipv6=off', ...forwards].join()],
    ...['-kernel', `${built}/vmlinuz`, '-initrd', `${built}/initrd`, '-append', KERNEL_ARGUMENTS.join(' ')],
    ...drives.flatMap((drive) => ['-drive', `file=${drive},format=raw,if=virtio`]),
  ];
  const pid = readFileSync(join(lab.dir, 'node-1.pid'), 'utf8').trim();
  const log = openSync(join(folder, 'console.log'), 'w');
  // Among the first node's processes, it cannot outlive the cluster.
  const child = spawn('nsenter', [`--target=${pid}`, '--net', `--pid=/proc/${pid}/ns/pid_for_children`, ...qemu], {
    cwd: folder,
    env: { PATH: process.env.PATH, TMPDIR: folder },
    detached: true,
    stdio: ['ignore', log, log],
  });
  child.unref();

  try {
    await eventually(async () => {
      if (child.exitCode === null) await lab.kubectl(['wait', `node/${GUEST}`, '--for=condition=Ready']);
    }, 900_000);
    await eventually(() => inGuest(lab, 'true'));
  } catch (error) {
    const console = readFileSync(join(folder, 'console.log'), 'utf8').slice(-3000);
    throw new Error(`the emulated node did not come up; its console says:\n${console}`, { cause: error });
  }
}

async function writeDisks(lab: Lab, folder: string) {
  const files = join(folder, 'lab');
  const state = join(lab.dir, 'state');
  mkdirSync(files, { recursive: true });
  for (const name of ['boot.sh', 'containerd.toml']) copyFileSync(join(GUEST_FILES, name), join(files, name));
  for (const name of ['image.tar', 'tls.crt']) copyFileSync(join(state, name), join(files, name));
  copyFileSync(join(dirname(realpathSync(lab.kubectlPath)), 'kubelet'), join(files, 'kubelet'));
  const kubeconfig = readFileSync(join(state, 'kubeconfig'), 'utf8').replace(
    /^( +)server: https:\/\/127.0.0.1(.*)$/m,
    `$1server: https://${OUTSIDE}$2\n$1tls-server-name: localhost`,
  );
  writeFileSync(join(files, 'kubeconfig'), kubeconfig);
  writeFileSync(join(files, 'kubelet.json'), JSON.stringify(KUBELET_CONFIG));
  writeFileSync(join(files, 'pods.conflist'), JSON.stringify(POD_NETWORK));
  await output('mkfs.ext4', ['-q', '-d', files, join(folder, 'lab.img'), '256M']);
  rmSync(files, { recursive: true });
  // XFS takes no less.
  await output('truncate', ['--size=320M', 'c.img', 'd.img'], { cwd: folder });
}
