import { attachmentsByNode, csiNodesByDriver } from '../../facts/api/csi.ts';
import { classesNamed } from '../../facts/api/storage-class.ts';
import { valueOf } from '../../shared/fact.ts';
import { listOf } from '../../shared/text.ts';
import { defineRule } from '../rule.ts';

export const volumeLimit = defineRule({
  id: 'volume-limit',
  group: 'Claims',
  summary: 'The nodes have as many volumes attached as their driver allows.',
  severity: 'error',
  symptoms: ['`node(s) exceed max volume count`', 'A pod has failed with `VolumeAttachmentLimitExceeded`'],
  cause:
    'A CSI driver tells each node how many volumes it can take. On some clouds network interfaces use up the same slots.',
  fix: 'Add a node, use a larger type of machine, or move pods with volumes away.',
  windows: true,
  claim({ pod, claim, persistent }) {
    const { hold, ending } = pod.subject;
    const said =
      hold?.stage === 'scheduling'
        ? /max volume count/.test(hold.message)
        : ending?.reason === 'VolumeAttachmentLimitExceeded';
    if (!said) return undefined;
    const driver =
      persistent?.spec.csi?.driver ?? valueOf(classesNamed(pod.facts, claim.storageClass ?? ''))?.[0]?.provisioner;
    if (persistent && !driver) return undefined;
    const hosts = driver === undefined ? [] : (valueOf(csiNodesByDriver(pod.facts, driver)) ?? []);
    const limits = hosts.flatMap(({ name, drivers }) => {
      const limit = drivers.find((each) => each.name === driver)?.limit;
      const attached = valueOf(attachmentsByNode(pod.facts, name))?.filter((each) => each.driver === driver).length;
      return limit === undefined ? [] : `${name} takes ${limit}${attached ? ` and has ${attached}` : ''}`;
    });
    if (hosts.length > 0 && limits.length === 0) return undefined;
    return {
      link: 'node',
      severity: 'error',
      message: `claim ${claim.name} would exceed the number of volumes that ${driver ?? 'its driver'} allows on a node`,
      actual: 'too many volumes',
      notes: [limits.length > 0 && listOf(limits), ending && `the kubelet says: ${ending.message}`],
      help: 'add a node, use a type of machine that takes more volumes, or move other pods with volumes away',
    };
  },
});
