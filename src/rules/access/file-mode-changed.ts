import { projectedFilesOf, statOfProjected } from '../../model/pod/contents.ts';
import { volumeField } from '../../model/pod/pod.ts';
import { octal } from '../../shared/text.ts';
import { defineRule } from '../rule.ts';

export const fileModeChanged = defineRule({
  id: 'file-mode-changed',
  group: 'Access',
  summary: 'fsGroup widens a declared file mode.',
  severity: 'info',
  symptoms: [
    'A Secret with `defaultMode: 0400` is 0440 in the container',
    '`UNPROTECTED PRIVATE KEY FILE`, or `private key file has group or world access`',
  ],
  cause:
    'In a pod with an fsGroup, the kubelet gives every file of a ConfigMap-like volume to that group and adds 0440 to its mode.',
  fix: 'Usually nothing. For a program that insists on the mode, copy the file to an emptyDir in an init container and set its mode there.',
  mount(mount) {
    const { pod, volume, spec } = mount;
    const fsGroup = pod.spec.securityContext?.fsGroup;
    if (fsGroup === undefined) return undefined;
    const file = projectedFilesOf(mount).find(
      (each) => !each.credential && statOfProjected(each, pod).mode !== each.mode,
    );
    if (!file) return undefined;
    const [declared, actual] = [octal(file.mode), octal(statOfProjected(file, pod).mode)];
    return {
      severity: 'info',
      message: `files at ${spec.mountPath} are ${actual}, not the declared ${declared}`,
      declared,
      actual,
      notes: [`fsGroup gives them to group ${fsGroup} and lets it read them`],
      field: volumeField(volume, ...file.modeField),
    };
  },
});
