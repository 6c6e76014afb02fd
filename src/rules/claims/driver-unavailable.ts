import { uidOnNode } from '../../declared/subject.ts';
import { csiNodes, csiNodesByDriver } from '../../facts/api/csi.ts';
import { nodePlugins, type NodePlugin } from '../../facts/api/node-plugins.ts';
import { volumeFailuresOf } from '../../model/failure/failures.ts';
import { mountOutputIn } from '../../model/failure/mount-output.ts';
import { lookInside } from '../../model/node/observed.ts';
import type { Pod } from '../../model/pod/pod.ts';
import { unique } from '../../shared/collections.ts';
import { valueOf, wish } from '../../shared/fact.ts';
import { listOf, lookalikes, shellQuote } from '../../shared/text.ts';
import { defineRule, type Draft } from '../rule.ts';

const UNREGISTERED = /driver name (\S+) not found in the list of registered CSI drivers|does not contain driver (\S+)/;
const NO_SOCKET = /dial unix .*(connection refused|no such file)|code = Unavailable desc = connection/;
const NO_ANSWER =
  /DeadlineExceeded|context deadline exceeded|operation .* already exists|timed out waiting for external-attacher/i;
const DRIVER_ERROR = /rpc error: code = (\w+) desc = (.*)/s;
const USUAL_DIRECTORY = '/var/lib/kubelet';

export const driverUnavailable = defineRule({
  id: 'driver-unavailable',
  group: 'Claims',
  summary: "A volume's CSI driver is not on the node, fails there, or does not answer.",
  severity: 'error',
  symptoms: [
    '`driver name … not found in the list of registered CSI drivers`',
    '`CSINode … does not contain driver`',
    '`rpc error: code = DeadlineExceeded`, or `timed out waiting for external-attacher`',
  ],
  cause:
    "A driver has a pod on each node, which registers through a socket in the kubelet's directory. That pod may be kept off the node by a taint, may crash, or may use /var/lib/kubelet where the distribution (MicroK8s, k0s) has another directory. " +
    'The rule finds such pods by the host path `plugins_registry`, which takes the right to list pods in their namespace.',
  fix: "Run the driver's node plugin on the node, mend its pod, or point its host paths at the kubelet's directory.",
  windows: true,
  *pod(pod) {
    for (const { volume, message } of valueOf(volumeFailuresOf(pod)) ?? []) {
      const [, byKubelet, byAttacher] = UNREGISTERED.exec(message) ?? [];
      const driver =
        byKubelet ??
        byAttacher ??
        volume?.spec.csi?.driver ??
        valueOf(volume?.claim?.persistentVolume)?.spec.csi?.driver;
      const cause = volume && driver !== undefined && causeOf(pod, driver, message);
      if (!cause) continue;
      const mount = pod.mounts.find((each) => each.volume === volume);
      yield { mount, volume: volume.name, link: 'driver', severity: 'error', supersedes: true, ...cause };
    }
  },
});

type Cause = Omit<Draft, 'severity'>;

function causeOf(pod: Pod, driver: string, message: string): Cause | undefined {
  const isAbsent = UNREGISTERED.test(message) || NO_SOCKET.test(message);
  const [, , error] = DRIVER_ERROR.exec(message) ?? [];
  const said = `Kubernetes says: ${message}`;
  if (message.startsWith('AttachVolume') && !isAbsent) {
    return {
      link: 'attachment',
      message: `the driver ${driver} ${NO_ANSWER.test(message) ? 'does not answer the request' : 'fails'} to attach the volume`,
      actual: 'not attached',
      notes: [said],
      help: "see that the driver's controller runs, and read the log of its attacher",
    };
  }
  // What `mount` printed has a rule of its own.
  if (mountOutputIn(message) !== undefined || (!isAbsent && !error && !NO_ANSWER.test(message))) return undefined;

  const node = pod.subject.node ?? '';
  const listed = pod.facts.get(nodePlugins, node, pod.shape.namespace);
  const plugin = valueOf(listed)?.find(({ drivers }) => drivers.some((name) => isSpellingOf(driver, name)));
  const readLog = plugin
    ? `read the driver's log: kubectl logs -n ${shellQuote(plugin.namespace)} ${shellQuote(plugin.name)} --all-containers`
    : "read the log of the driver's pod on that node";
  const itsPod = plugin && `its pod on ${node} is ${plugin.namespace}/${plugin.name}`;
  if (plugin?.trouble)
    return {
      message: `the pod of the driver ${driver} fails on this node`,
      actual: "driver's pod fails",
      notes: [`${itsPod}, and ${plugin.trouble}`, said],
      help: readLog,
    };
  if (!isAbsent) {
    const hangs = NO_ANSWER.test(message);
    return {
      message: `the driver ${driver} ${hangs ? 'does not answer' : 'fails to mount the volume'}`,
      actual: hangs ? 'driver hangs' : 'driver fails',
      notes: [hangs ? said : `the driver says: ${error}`, itsPod],
      help: readLog,
    };
  }
  if (plugin)
    return (
      misregistered(pod, driver, plugin, said) ?? {
        message: `the driver ${driver} runs on this node, and has not registered`,
        actual: 'not registered',
        notes: [itsPod, said],
        help: readLog,
      }
    );

  const hosts = csiNodesByDriver(pod.facts, driver);
  const elsewhere = valueOf(hosts)
    ?.map(({ name }) => name)
    .filter((name) => name !== node);
  const installed = unique(
    (valueOf(pod.facts.get(csiNodes.all)) ?? []).flatMap(({ drivers }) => drivers.map(({ name }) => name)),
  );
  const [meant] = elsewhere?.length === 0 ? lookalikes(driver, installed) : [];
  const unread = [hosts, listed].find((fact) => fact.state === 'unknown' && fact.reason === 'forbidden');
  return {
    message: `the driver ${driver} is not on this node`,
    actual: 'driver not on node',
    notes: [
      elsewhere && (elsewhere.length > 0 ? `it is on ${listOf(elsewhere)}, and not on ${node}` : 'no node has it'),
      meant && `the nodes have ${meant}`,
      unread?.state === 'unknown' && `to tell more, ${unread.why}`,
      said,
    ],
    help: elsewhere?.length
      ? "run the driver's node plugin here too (see its DaemonSet's nodeSelector and tolerations), or keep the pod to those nodes"
      : "install the driver's node plugin, or correct the driver's name in the volume",
  };
}

/** A driver's directory is often a short form of its name, such as `csi-nfsplugin` for `nfs.csi.k8s.io`. */
function isSpellingOf(driver: string, directory: string): boolean {
  const [first = ''] = driver.split('.').filter((part) => part !== 'csi');
  return directory === driver || (!directory.includes('.') && directory.includes(first));
}

function misregistered(pod: Pod, driver: string, plugin: NodePlugin, said: string): Cause | undefined {
  const seen = kubeletDirectoryOf(pod);
  const real = seen ?? USUAL_DIRECTORY;
  if (plugin.kubeletDirectory === real) return undefined;
  return {
    message: `the driver ${driver} ${seen ? '' : 'probably '}registers in another directory than the kubelet's`,
    actual: 'wrong kubelet directory',
    notes: [
      `pod ${plugin.namespace}/${plugin.name} mounts ${plugin.kubeletDirectory}/plugins_registry, and the kubelet's directory is ${seen ? '' : 'usually '}${real}`,
      said,
    ],
    help: `point the plugin's host paths and its --kubelet-registration-path at ${real}; most charts have a value such as kubeletDir`,
  };
}

/** From where the node has the pod's other volumes. */
function kubeletDirectoryOf(pod: Pod): string | undefined {
  const marker = `/pods/${uidOnNode(pod.subject)}/volumes/`;
  const walked = pod.mounts
    .map((mount) => wish(lookInside(mount)))
    .map((walk) => (walk?.end === 'found' ? walk.resolved : ''));
  const mounted = valueOf(pod.observation)?.mounts.map(({ mountPoint }) => mountPoint) ?? [];
  return [...walked, ...mounted].find((path) => path.includes(marker))?.split(marker)[0];
}
