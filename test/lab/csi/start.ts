import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../eventually.ts';
import type { Lab } from '../lab.ts';

/** Runs the test driver on node-1 until the cluster goes, and waits until the kubelet has registered it. */
export async function startDriver(lab: Lab, name: string, mostVolumes = 100) {
  await cp(import.meta.dirname, join(lab.dir, 'state', name), { recursive: true });
  await lab.apply('default', {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'CSIDriver',
    metadata: { name },
    spec: { attachRequired: false },
  });
  await lab.onNode(`setsid node /lab/${name}/driver.mjs ${name} ${mostVolumes} </dev/null >/lab/${name}/log 2>&1 &`);
  await eventually(async () => {
    const drivers = await lab.kubectl(['get', 'csinode', 'node-1', '-o', 'jsonpath={.spec.drivers[*].name}']);
    if (!drivers.includes(name)) throw new Error(`${name} has not registered`);
  });
}
