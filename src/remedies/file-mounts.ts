import { isWithin, joinPath } from '../linux/paths.ts';
import type { Mount } from '../model/pod/pod.ts';
import { mountRemedy, type Remedy } from './remedy.ts';
import { mountIn, OUTDATED, withCosts, withMount, withoutMount } from './revision.ts';

const MOST_FILES = 12;
const NO_UPDATES = 'a file that is mounted with subPath does not follow updates until the pod restarts';

/** Replaces a mount of a whole volume by one for each of its files, so that the image's own stay in sight. */
export function mountFilesSingly(names: readonly string[]): Remedy {
  if (names.length > MOST_FILES) return mountRemedy('paths', () => `that would take ${names.length} mounts`);
  return replaceMount(
    (mount) =>
      names.map((name) => ({
        mountPath: joinPath(mount.path, name),
        subPath: joinPath('/', mount.spec.subPath ?? '', name).slice(1),
      })),
    "Adds this one file, and leaves the image's others in place.",
  );
}

/** Has a mount show one file of its volume, at this path. */
export function mountFileAt(mountPath: string, subPath: string): Remedy {
  return replaceMount(() => [{ mountPath, subPath }], 'Puts the file where the program looks for it.');
}

function replaceMount(placesOf: (mount: Mount) => { mountPath: string; subPath: string }[], reason: string): Remedy {
  return mountRemedy('paths', (revision, mount, target) => {
    const { container, spec } = mount;
    const written = mountIn(target.spec, container.name, spec.mountPath);
    if (!written || written.subPath !== spec.subPath || written.subPathExpr) return OUTDATED;
    const places = placesOf(mount);
    const taken = places.find(({ mountPath }) =>
      container.mounts.some((other) => other !== mount && isWithin(other.path, mountPath)),
    );
    if (taken) return `another volume is mounted at ${taken.mountPath}`;

    let revised = withoutMount(revision, container.name, spec.mountPath);
    for (const place of places) revised = withMount(revised, container.name, { ...written, ...place }, reason);
    return withCosts(revised, NO_UPDATES);
  });
}
