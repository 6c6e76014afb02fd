import type { Target } from '../../remedies/target.ts';
import { shellQuote } from '../../shared/text.ts';

const PATCH_FILE = 'patch.yaml';
const UNKNOWN_MANIFEST = 'MANIFEST.yaml';

/** Prose, and a command that follows it. */
export interface Step {
  readonly text: string;
  readonly command?: string;
}

const IN_PLACE: Readonly<Record<string, string | undefined>> = {
  Deployment: 'That replaces its pods, unless it is paused.',
  DaemonSet: 'That replaces its pods, unless its update strategy is OnDelete; then delete them.',
  StatefulSet:
    'That replaces its pods, but not under OnDelete or below a partition, and a pod that is not ready holds the update up; delete those.',
  ReplicaSet: 'Its pods stay as they are until you delete them.',
  ReplicationController: 'Its pods stay as they are until you delete them.',
  CronJob: 'That takes effect with its next Job.',
};

/** How to apply a patch that was saved as PATCH_FILE. */
export function stepsToApply(target: Target, kubectlFlags: readonly string[]): Step[] {
  const { kind, name, namespace, origin } = target;
  const save = `Save the patch as ${PATCH_FILE}.`;
  const afterwards = IN_PLACE[kind];
  if (afterwards && !origin) {
    const words = [...kubectlFlags, 'patch', kind.toLowerCase(), name, '-n', namespace, '--patch-file', PATCH_FILE];
    return [
      { text: `${save} To apply it:`, command: `kubectl ${words.map(shellQuote).join(' ')}` },
      { text: `${afterwards} Make the same change wherever its manifest is kept.` },
    ];
  }
  const file = origin?.address && origin.file;
  const alone = origin?.alone ?? true;
  const where = file ? '' : `, and the manifest that it is made from as ${UNKNOWN_MANIFEST}`;
  return [
    {
      text: `Save the patch as ${PATCH_FILE}${where}. This prints the mended ${kind === 'StaticPod' ? 'Pod' : kind}${alone ? '' : ', without the other objects of the file'}:`,
      command: localCommand(target, shellQuote(file ?? UNKNOWN_MANIFEST), alone),
    },
    ...(afterwards ? [] : [{ text: recreation(target) }]),
  ];
}

function localCommand({ kind, name, namespace }: Target, file: string, alone: boolean): string {
  const patch = (input: string): string => `kubectl patch --local -f ${input} --patch-file ${PATCH_FILE} -o yaml`;
  if (alone) return patch(file);
  // `kubectl patch` would patch every object of the file, and has no way to choose one.
  const [object, space] = [`${kind}/${name}`, namespace].map((text) => text.replace(/[^\w/-]/g, '.'));
  return [
    `kubectl annotate --local -f ${file} none- -o jsonpath='{.kind}/{.metadata.name}/{.metadata.namespace} {@}{"\\n"}'`,
    `sed -En 's|^${object}/(${space})? ||p'`,
    patch('-'),
  ].join(' |\n');
}

function recreation({ kind, node }: Target): string {
  return kind === 'StaticPod'
    ? `A static pod cannot be patched in place, and must be recreated: put the result in place of its manifest on ${node ?? 'its node'} (usually in /etc/kubernetes/manifests), and the kubelet does that.`
    : `A ${kind} cannot be patched in place, and must be recreated: delete it, and create it from the result.`;
}
