import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { condaPrefix } from '../../scripts/tools/cache.ts';
import { output, run } from '../../scripts/tools/process.ts';

const DEBIAN_PACKAGES = [
  'attr',
  'bindfs',
  'busybox-static',
  'containerd',
  'containernetworking-plugins',
  'etcd-server',
  'iproute2',
  'openssl',
  'procps',
  'runc',
  'socat',
  'time',
];

export async function installDebianPackages(packages = DEBIAN_PACKAGES) {
  if (process.platform !== 'linux' || process.getuid() !== 0) {
    throw new Error('a test cluster needs Linux and root, to make namespaces and mounts');
  }
  if (existsSync('/sys/fs/cgroup/cgroup.controllers')) {
    throw new Error('a test cluster needs cgroup v1; boot with systemd.unified_cgroup_hierarchy=0');
  }
  const { stdout } = await run('dpkg-query', ['--show', '--showformat=${Package}=${db:Status-Status}\n']);
  const statuses = new Set(stdout.split('\n'));
  const missing = packages.filter((name) => !statuses.has(`${name}=installed`));
  if (missing.length === 0) return;
  console.error(`Installing ${missing.join(', ')} from Debian`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await output('apt-get', ['update'], { env });
  await output('apt-get', ['install', '--yes', '--no-install-recommends', '-oDPkg::Lock::Timeout=120', ...missing], {
    env,
  });
}

/** Returns the folder that holds kubectl, the kubelet and the control plane. */
export async function installKubernetes(version: string) {
  const packages = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=${version}`);
  return join(await condaPrefix(`kubernetes-${version}`, packages), 'bin');
}

export function installRunc(version: string) {
  return condaPrefix(`runc-${version}`, [`runc=${version}`]);
}
