import { containersOf, type CutContainer } from '../declared/spec.ts';
import { cleanPath } from '../linux/paths.ts';
import { SHARED_MEMORY } from '../model/storage/space.ts';
import { containerRemedy } from './remedy.ts';
import { freshName, mountIn, OUTDATED, withCosts, withMount, withVolume } from './revision.ts';

export const addSharedMemory = containerRemedy('volumes', (revision, { pod, name }, target) => {
  const containers = containersOf(target.spec).map(({ container }) => container);
  const hasOwn = ({ volumeMounts = [] }: CutContainer): boolean =>
    volumeMounts.some(({ mountPath }) => cleanPath(mountPath) === SHARED_MEMORY);
  if (containers.some((container) => container.name === name && hasOwn(container))) return OUTDATED;
  if (mountIn(revision.spec, name, SHARED_MEMORY)) return revision;

  const volume = freshName('shm', revision, pod);
  let revised = withVolume(revision, { name: volume, emptyDir: { medium: 'Memory' } }, `Holds ${SHARED_MEMORY}.`);
  // The containers of a pod share the runtime's, and may count on that.
  for (const container of containers.filter((each) => !hasOwn(each))) {
    const mount = { name: volume, mountPath: SHARED_MEMORY };
    revised = withMount(revised, container.name, mount, "Replaces the runtime's 64Mi.");
  }
  return withCosts(
    revised,
    `what is in ${SHARED_MEMORY} counts against the memory limit, and without one can take the node's memory`,
  );
});
