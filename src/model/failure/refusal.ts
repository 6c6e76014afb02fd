import { cleanPath } from '../../linux/paths.ts';
import type { Container, Mount } from '../pod/pod.ts';

/** Why the kubelet or the runtime would not start a container, without the wrapping that every such error has. */
export function refusalOf({ state }: Container): string | undefined {
  if (state.trouble?.kind !== 'refused') return undefined;
  return state.trouble.message
    .replace(/^.*(unable to start container process|failed to generate spec): (error during container init: )?/s, '')
    .replace(/: unknown$/, '')
    .replace(/\b[0-9a-f]{64}\b/g, 'ID');
}

/** The mount that the refusal of its container names. */
export function refusedMountOf(container: Container): Mount | undefined {
  const message = refusalOf(container) ?? '';
  const target = /to rootfs at \\*"([^"\\]+)/.exec(message)?.[1];
  const volume = /volume(?:Mount)? "([^"]+)"/.exec(message)?.[1];
  return container.mounts.find((mount) =>
    target
      ? mount.path === cleanPath(target)
      : volume
        ? mount.volume.name === volume
        : mount.volume.host && message.includes(`"${mount.volume.host.written}"`),
  );
}
