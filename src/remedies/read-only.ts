import { blamedPathOf } from '../model/failure/logged-error.ts';
import { nestingsOf } from '../model/pod/nesting.ts';
import { hasStarted, isSpelledWritable, mountHolding } from '../model/pod/pod.ts';
import { mountRemedy } from './remedy.ts';
import { mountIn, OUTDATED, withCosts, withMount } from './revision.ts';

export const mountReadOnly = mountRemedy('declarations', (revision, mount, target) => {
  const { container, spec } = mount;
  const written = mountIn(target.spec, container.name, spec.mountPath);
  if (!written || written.readOnly) return OUTDATED;
  if (isSpelledWritable(mount))
    return 'the mount says readOnly: false and its storage says otherwise; either may be right';
  const blamed = blamedPathOf(container);
  if (blamed && mountHolding(container, blamed)?.mount === mount)
    return "the container's log shows that it fails on a path there, so it may need to write";
  // A container that has started has had its mount points made.
  const nesting = hasStarted(container) ? undefined : nestingsOf(container).find(({ outer }) => outer === mount);
  if (nesting) return `the mount point ${nesting.path} could not be created inside a read-only mount`;
  const reason = 'The storage is meant to be read-only, and only this flag makes it so.';
  return withCosts(
    withMount(revision, container.name, { ...written, readOnly: true }, reason),
    `container "${container.name}" can no longer write to ${spec.mountPath}`,
  );
});
