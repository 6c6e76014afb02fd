import { nestingsOf } from '../model/pod/nesting.ts';
import { subPathText } from '../model/pod/pod.ts';
import { isApiVolume } from '../model/pod/volume.ts';
import { keepReadable } from './access.ts';
import { filesIn, filesShown } from './files.ts';
import { mountRemedy, type Remedy } from './remedy.ts';
import { mountIn, OUTDATED, unrevised, volumeIn, withMount } from './revision.ts';

export function setSubPath(subPath: string): Remedy {
  return mountRemedy('paths', (revision, mount, target) => {
    const { pod, container, volume, spec } = mount;
    const written = mountIn(target.spec, container.name, spec.mountPath);
    const hasFile = filesIn(volumeIn(target.spec, volume.name), pod).some(({ path }) => path === subPath);
    if (
      !written ||
      written.subPath !== spec.subPath ||
      !hasFile ||
      filesShown(unrevised(target.spec), mount).length > 0
    )
      return OUTDATED;
    for (const { inner, outer, path } of nestingsOf(container)) {
      if (outer === mount) return `${subPath} is a file, and ${path} is mounted beneath it`;
      if (inner === mount && isApiVolume(outer.volume) && subPathText(outer) === '')
        return `${subPath} is a file, and a file cannot be mounted inside ${outer.spec.mountPath}; join both sources in one projected volume`;
    }
    const reason = `Volume ${volume.name} has no ${spec.subPath}; the file is called ${subPath}.`;
    return keepReadable(withMount(revision, container.name, { ...written, subPath }, reason), mount);
  });
}
