import { posix } from 'node:path';
import { cleanPath, isWithin, throughVarRun } from '../linux/paths.ts';
import { blamedPathOf, failsToChangeOwnerOrMode } from '../model/failure/logged-error.ts';
import type { Container } from '../model/pod/pod.ts';
import { programOf } from '../model/pod/program.ts';
import { writtenSpecOf } from '../model/pod/workload.ts';
import { valueOf } from '../shared/fact.ts';
import { containerRemedy, type Remedy } from './remedy.ts';
import { containerIn, freshName, OUTDATED, withCosts, withMount, withVolume, type Revision } from './revision.ts';
import type { Target } from './target.ts';

export function addScratch(directory: string): Remedy {
  return containerRemedy('volumes', (revision, container, target) => {
    const { pod, name } = container;
    const path = blamedPathOf(container) ?? directory;
    const hasReadOnlyRoot = (spec: Target['spec'] | undefined): boolean =>
      Boolean(spec && containerIn(spec, name)?.securityContext?.readOnlyRootFilesystem);
    const madeWritable =
      !hasReadOnlyRoot(target.spec) && hasReadOnlyRoot(valueOf(writtenSpecOf(pod.shape, pod.facts))?.spec);
    if (madeWritable || mountPathsOf(target.spec, name).some((mounted) => isWithin(throughVarRun(path), mounted)))
      return OUTDATED;
    if (throughVarRun(path) !== directory && failsToChangeOwnerOrMode(container))
      return `the program changes ${path}, which is part of the image, and an emptyDir would hide it`;

    // /var/run serves whether or not it is a link to /run, but would cover a mount that is no deeper than itself.
    const viaVarRun =
      isWithin(path, '/var/run') && !container.mounts.some((mount) => posix.dirname(mount.path) === '/run');
    const top = viaVarRun ? '/var/run' : directory;
    const revised = withEmptyDir(
      revision,
      container,
      top,
      `${hasReadOnlyRoot(target.spec) ? 'The root file system is read-only' : "The image's directory is closed to this user"}, and ${path} must be written.`,
    );
    // The kernel found the parent, or it would not have got as far as "read-only". So the program counts on it.
    const parent = posix.dirname(path);
    return throughVarRun(parent).startsWith(`${directory}/`)
      ? withEmptyDir(revised, container, parent, `Keeps this directory, which the emptyDir at ${top} would hide.`)
      : revised;
  });
}

/** For all the directories that a known program writes to, so that it does not fail on one after another. */
export function addScratchFor(directories: readonly string[]): Remedy {
  return containerRemedy('volumes', (revision, container, target) => {
    const mounted = mountPathsOf(target.spec, container.name);
    if (directories.every((directory) => mounted.includes(throughVarRun(directory)))) return OUTDATED;
    const reason = `${programOf(container)?.name} writes here, and may not write to the image.`;
    return directories.reduce((revised, directory) => withEmptyDir(revised, container, directory, reason), revision);
  });
}

function mountPathsOf(spec: Target['spec'], container: string): string[] {
  return (containerIn(spec, container)?.volumeMounts ?? []).map(({ mountPath }) => throughVarRun(cleanPath(mountPath)));
}

function withEmptyDir(revision: Revision, container: Container, mountPath: string, reason: string): Revision {
  if (mountPathsOf(revision.spec, container.name).includes(throughVarRun(mountPath))) return revision;
  const name = freshName(`scratch${mountPath}`, revision, container.pod);
  const place = `${mountPath} of container "${container.name}"`;
  return withCosts(
    withMount(
      withVolume(revision, { name, emptyDir: {} }, `Holds ${place}.`),
      container.name,
      { name, mountPath },
      reason,
    ),
    `${place} starts empty, whatever the image has there, and goes with the pod`,
  );
}
