import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../eventually.ts';
import type { Lab } from '../lab.ts';

/** Runs the test driver until the cluster goes, and waits until the kubelets have registered it. */
export async function startDriver(
  lab: Lab,
  name: string,
  { mostVolumes = 100, nodes = ['node-1'], attachRequired = false } = {},
) {
  await cp(import.meta.dirname, join(lab.dir, 'state', name), { recursive: true });
  await lab.apply('default', {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'CSIDriver',
    metadata: { name },
    spec: { attachRequired },
  });
  for (const node of nodes) {
    await lab.onNode(
      `setsid node /lab/${name}/driver.mjs ${name} ${mostVolumes} </dev/null >/lab/${name}/${node}.log 2>&1 &`,
      node,
    );
    await eventually(async () => {
      const drivers = await lab.kubectl(['get', 'csinode', node, '-o', 'jsonpath={.spec.drivers[*].name}']);
      if (!drivers.includes(name)) throw new Error(`${name} has not registered on ${node}`);
    });
  }
}
