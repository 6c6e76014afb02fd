import { isWithin, throughVarRun } from '../../linux/paths.ts';
import { explainCause, modeOf } from '../../model/access/mode.ts';
import { isOnRootFileSystem } from '../../model/access/trace.ts';
import { loggedErrorOf, loggedFaultOf, type LoggedFault } from '../../model/failure/logged-fault.ts';
import type { Container, Mount } from '../../model/pod/pod.ts';
import { isApiVolume, isExternal, volumeNoun } from '../../model/pod/volume.ts';
import { copyToEmptyDir } from '../../remedies/copy.ts';
import { addScratch } from '../../remedies/scratch.ts';
import { valueOf } from '../../shared/fact.ts';
import { defineRule, need, type Draft } from '../rule.ts';
import { denialAdvice, denialNotes } from '../support/denial.ts';
import { COPY_HELP } from '../support/phrases.ts';

const SCRATCH_DIRECTORIES = ['/tmp', '/var/tmp', '/run', '/var/log', '/var/cache'];

type Explanation = Omit<Draft, 'severity' | 'message'>;

export const writeFailed = defineRule({
  id: 'write-failed',
  group: 'Access',
  summary:
    "A failing container's log ends in an error on a path, and a mount or a read-only root file system explains it.",
  severity: 'error',
  symptoms: [
    'CrashLoopBackOff, with `Read-only file system` or `Permission denied` in the log',
    '`chown: changing ownership of …: Read-only file system`',
  ],
  cause:
    'The program writes to a ConfigMap-like volume, to a read-only mount, to a root file system under `readOnlyRootFilesystem`, or to storage that its user may not write. ' +
    'The rule reads the last 100 lines of the log of a failing container, looks at the last three that are no stack trace, and shows only the line that matters.',
  fix: 'Give the program a writable place: an emptyDir, a copy of the configuration in one, or an fsGroup. Or set it to write elsewhere.',
  absorbs: ['forced-read-only', 'access-denied'],
  container(container) {
    if (container.mounts.length === 0 && !container.spec.securityContext?.readOnlyRootFilesystem) return undefined;
    need(loggedErrorOf(container), `the log of container ${container.name}`);
    const fault = loggedFaultOf(container);
    if (fault?.attempt !== 'write') return undefined;
    const { logged, path, trace } = fault;
    const { mount } = trace;
    const explanation = mount ? onMount(mount, fault) : onRoot(container, fault);
    if (!explanation) return undefined;
    return {
      severity: 'error',
      message: `container "${container.name}" fails because it cannot write to ${mount?.spec.mountPath ?? path}`,
      mount,
      ...explanation,
      notes: [`its log says: ${logged.line}`, ...(explanation.notes ?? [])],
    };
  },
});

function onRoot(container: Container, { path, logged, trace: { resolved } }: LoggedFault): Explanation | undefined {
  const { list, name, spec } = container;
  if (logged.error !== 'read-only' || !spec.securityContext?.readOnlyRootFilesystem || !isOnRootFileSystem(resolved))
    return undefined;
  const directory = SCRATCH_DIRECTORIES.find((scratch) => isWithin(throughVarRun(resolved), scratch));
  return {
    path,
    declared: 'ro',
    actual: 'read-only root',
    notes: ['no volume covers that path, and the container has readOnlyRootFilesystem'],
    field: [list, { name }, 'securityContext', 'readOnlyRootFilesystem'],
    ...(directory
      ? { help: `mount an emptyDir at ${directory}`, remedy: addScratch(directory) }
      : {
          help: 'set the program to write elsewhere, or mount an emptyDir at a directory there whose files it does not need',
          noPatch: 'an emptyDir there would hide files of the image',
        }),
  };
}

function onMount(mount: Mount, { logged, trace, permission }: LoggedFault): Explanation | undefined {
  const { volume } = mount;
  const mode = modeOf(mount);
  const cause = valueOf(mode)?.cause;
  if (cause && isApiVolume(volume)) {
    const notes = [`a ${volumeNoun(volume)} is always mounted read-only`];
    return { actual: 'ro', notes, help: COPY_HELP, remedy: copyToEmptyDir(true) };
  }
  if (cause) {
    return {
      actual: 'ro',
      notes: [explainCause(cause)],
      help: 'make the volume writable if the program may write to it, or set the program to write elsewhere',
      noPatch: 'the volume may be read-only on purpose',
    };
  }
  if (logged.error === 'read-only') {
    return isExternal(volume) && valueOf(mode)?.basis !== 'observed'
      ? {
          actual: 'ro',
          notes: ['the spec asks for a writable mount, so the storage itself is read-only'],
          help: 'check the disk, or the export on its server',
        }
      : undefined;
  }

  if (logged.verb === 'change-owner') {
    return {
      actual: 'not its owner',
      notes: [
        `it runs as ${trace.user}; changing a mode takes the file's owner, and changing an owner takes root with CAP_CHOWN`,
      ],
      help: "have the program skip that step, or give the files to the container's user beforehand",
      noPatch: 'only more privilege would let the program do that',
    };
  }
  const allowed = trace.canWrite === 'yes' || (trace.canWrite === 'unknown' && !isExternal(volume));
  if (allowed && permission?.verdict !== 'no') return undefined;
  const denial = permission?.verdict === 'no' ? permission : undefined;
  const refusal = trace.checks.find(({ verdict }) => verdict === 'no');
  return {
    actual: 'permission denied',
    notes: [!denial && refusal && `${refusal.path}: ${refusal.detail}`, ...denialNotes(mount, denial)],
    ...denialAdvice(mount, denial, 'write'),
  };
}
