import { eventually } from '../../lab/eventually.ts';
import type { Lab } from '../../lab/lab.ts';
import type { ClusterRecipe } from '../bench.ts';
import { claim, configMap, deployment, persistentVolume, podTemplate, secret, withMount } from './workloads.ts';

const NAME = 'shop';

/** One pod that really runs. It has owners, a claim, a host path and a subPath, so that `explain` has much to fetch. */
export const ONE_APPLICATION: ClusterRecipe = {
  name: 'application',
  async fill(lab) {
    let template = podTemplate(NAME, { subPath: true, image: 'busybox:1.37' });
    template = withMount(
      template,
      { name: 'data', mountPath: '/data' },
      { persistentVolumeClaim: { claimName: NAME } },
    );
    template = withMount(
      template,
      { name: 'node-logs', mountPath: '/node', readOnly: true },
      { hostPath: { path: '/var/log' } },
    );
    await lab.onNode('install -d -o 1000 /srv/shop');
    const volume = persistentVolume(NAME, { hostPath: { path: '/srv/shop', type: 'Directory' } });
    await lab.apply('default', [volume, claim(NAME), configMap(NAME), secret(NAME), deployment(NAME, template, 1)]);
    await eventually(() => lab.kubectl(['wait', '--for=condition=Ready', 'pod', `--selector=app=${NAME}`]));
  },
};

export function runningPod(lab: Lab) {
  return lab.kubectl(['get', 'pods', `--selector=app=${NAME}`, '--output=jsonpath={.items[0].metadata.name}']);
}
