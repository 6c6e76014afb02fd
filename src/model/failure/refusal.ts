import { cleanPath, isWithin } from '../../linux/paths.ts';
import { valueOf } from '../../shared/fact.ts';
import type { Container, Mount } from '../pod/pod.ts';

/** Why the kubelet or the runtime would not start a container, without the wrapping that every such error has. */
export function refusalOf({ state }: Container): string | undefined {
  if (state.trouble?.kind !== 'refused') return undefined;
  return (
    state.trouble.message
      .replace(/^.*(unable to start container process|failed to generate spec): (error during container init: )?/s, '')
      .replace(/^.*(container create failed|OCI runtime create failed): /s, '')
      // CRI-O quotes runc's log line, and so escapes the quotes within it.
      .replace(/\\+"(.*)"\s*$/s, '"$1')
      .replace(/\\+"/g, '"')
      .trim()
      .replace(/: unknown$/, '')
      .replace(/\b[0-9a-f]{64}\b/g, 'ID')
  );
}

/** As runc words it, and then crun, which may leave out the first slash or put the container's root before it. */
const TARGETS = [
  /to rootfs at "([^"]+)/,
  /\bmount `[^`]*` to `([^`]+)`/,
  /^(?:mkdir|creating|create(?: file)?|open(?:at2?)?|mount_setattr) `([^`]+)`/,
];

/** The path in the container at which the runtime gave up: a mount point, or a directory on the way to one. */
export function refusedTargetOf(container: Container): string | undefined {
  const message = refusalOf(container) ?? '';
  const target = TARGETS.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  return target && cleanPath(`/${target.replace(/^.*\/ID\/(rootfs|merged)\b/, '')}`);
}

/** The mount that the refusal of its container names. */
export function refusedMountOf(container: Container): Mount | undefined {
  const message = refusalOf(container) ?? '';
  const target = refusedTargetOf(container);
  if (target) {
    const { mounts } = container;
    return mounts.find(({ path }) => path === target) ?? mounts.find(({ path }) => isWithin(path, target));
  }
  const source = /MOUNT_ATTR_IDMAP on (\/.*?): /.exec(message)?.[1];
  if (source) return container.mounts.find((mount) => isSourceOf(mount, source));
  const volume = /volume(?:Mount)? "([^"]+)"/.exec(message)?.[1];
  return container.mounts.find(({ volume: { name, host } }) =>
    volume ? name === volume : host && message.includes(`"${host.written}"`),
  );
}

/** The kubelet names a claim's directory after its PersistentVolume. */
function isSourceOf({ volume }: Mount, source: string): boolean {
  const directory = /\/pods\/[^/]+\/(?:volumes\/[^/]+|volume-subpaths)\/([^/]+)/.exec(source)?.[1];
  if (directory === undefined) return volume.host?.path === cleanPath(source);
  return directory === (valueOf(volume.claim?.info)?.volumeName ?? volume.name);
}
