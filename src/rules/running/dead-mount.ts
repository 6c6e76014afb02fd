import {
  isServedFileSystem,
  kernelMountOf,
  lookInside,
  nodeMountOf,
  wasReplacedOnNode,
} from '../../model/node/observed.ts';
import { isExternal } from '../../model/pod/volume.ts';
import { valueOf } from '../../shared/fact.ts';
import { defineRule, need } from '../rule.ts';
import { kubeletSays, RESTART_HELP, runningMount } from '../support/phrases.ts';
import { isAtStake } from '../support/stakes.ts';

const SYMPTOMS = {
  hangs: 'a request to it got no answer',
  stale: 'it answers "Stale file handle"',
  disconnected: 'it answers "Transport endpoint is not connected": its daemon is gone',
  'io-error': 'it answers "Input/output error"',
} as const;

export const deadMount = defineRule({
  id: 'dead-mount',
  group: 'The running system',
  summary: 'The file system behind a mount is disconnected, stale or hanging.',
  severity: 'error',
  symptoms: ['`Transport endpoint is not connected`', '`Stale file handle`', '`ls` or `df` hangs in the container'],
  cause:
    'A FUSE daemon has died or hangs, often because its CSI driver restarted, or an NFS server has lost the export. When the node mounts it again, a running container keeps the dead one.',
  fix: 'Restore the daemon or the server, unmount the dead mount on the node, and recreate the pod.',
  absorbs: ['stale-bind', 'write-failed', 'access-denied'],
  mount(mount) {
    const { pod, volume, container, spec } = mount;
    if (!isExternal(volume)) return undefined;
    const seen = lookInside(mount);
    const walk =
      container.state.phase === 'running' ? need(seen, runningMount(mount), isAtStake(mount)) : valueOf(seen);
    const kernel = valueOf(kernelMountOf(mount));
    const abandoned = kernel && isServedFileSystem(kernel.fileSystem) && wasReplacedOnNode(mount);
    if (walk?.end !== 'dead' && !abandoned) return undefined;
    const entry = kernel ?? nodeMountOf(mount);
    return {
      severity: 'error',
      message: `the mount at ${spec.mountPath} is dead`,
      actual: walk?.end === 'dead' ? `dead: ${walk.symptom}` : 'dead: remounted',
      notes: [
        walk?.end === 'dead'
          ? SYMPTOMS[walk.symptom]
          : `${pod.subject.node} has unmounted it or mounted it anew, and the container still has the old mount`,
        entry && `it is a ${entry.fileSystem} mount of ${entry.source}`,
        kubeletSays(mount),
      ],
      help: walk?.end === 'dead' ? `restore its daemon or server, then ${RESTART_HELP}` : RESTART_HELP,
    };
  },
});
