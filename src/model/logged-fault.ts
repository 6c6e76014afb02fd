import { memoize } from '../shared/collections.ts';
import { isRemote, permissionOn, readPermissionOf, writePermissionOf, type Permission } from './access.ts';
import { ABSENT, valueOf, type Fact } from './fact.ts';
import type { LoggedError } from './log.ts';
import { isReadOnlyMount } from './mode.ts';
import { lookInside } from './observed.ts';
import { isWithin, joinPath, pathBelow } from './paths.ts';
import { mountHolding, type Container, type Mount } from './pod.ts';
import { traceWrite, type Trace } from './trace.ts';
import { isApiVolume } from './volume.ts';

/** What a failing container's log says that it could not do, set against its mounts. */
export interface LoggedFault {
  readonly logged: LoggedError;
  readonly path: string;
  readonly trace: Trace;
  readonly attempt: 'read' | 'write' | 'execute';
  /** What owner and mode say to the attempt, where the path lies in a mount. */
  readonly permission?: Permission;
}

const CANNOT_EXECUTE = 126;

export function loggedErrorOf({ pod, name, state }: Container): Fact<LoggedError> {
  if (state.trouble?.kind !== 'failing') return ABSENT;
  return pod.facts.get('loggedError', `${pod.subject.name}/${name}/${state.trouble.log}`, pod.shape.namespace);
}

/** The path that a failing container's log blames. */
export function blamedPathOf(container: Container): string | undefined {
  const { workingDir } = container.spec;
  const paths = valueOf(loggedErrorOf(container))?.paths ?? [];
  const path = paths.find((candidate) => candidate.startsWith('/')) ?? (workingDir && paths[0]);
  return path ? joinPath(path.startsWith('/') ? '/' : (workingDir ?? '/'), path) : undefined;
}

export const loggedFaultOf = memoize((container: Container): LoggedFault | undefined => {
  const logged = valueOf(loggedErrorOf(container));
  const path = blamedPathOf(container);
  if (!logged || !path) return undefined;
  const trace = traceWrite(container, path);
  const held = mountHolding(container, trace.resolved);
  const { trouble } = container.state;
  const executing = trouble?.kind === 'failing' && trouble.exitCode === CANNOT_EXECUTE;
  const attempt = logged.attempt ?? (executing ? 'execute' : held ? likelyAttempt(held.mount, held.below) : 'write');
  const permission = held && attempt !== 'execute' ? permissionAt(held.mount, held.below, attempt) : undefined;
  return { logged, path, trace, attempt, permission };
});

/** `open` is refused in the same words for reading and for writing. */
function likelyAttempt(mount: Mount, below: string): 'read' | 'write' {
  const { verdict } = permissionAt(mount, below, 'read');
  if (isApiVolume(mount.volume)) return verdict === 'yes' ? 'write' : 'read';
  return verdict === 'no' || isReadOnlyMount(mount) ? 'read' : 'write';
}

/** About the path itself where it was seen, and otherwise about the mount. */
function permissionAt(mount: Mount, below: string, action: 'read' | 'write'): Permission {
  const ofMount = action === 'read' ? readPermissionOf(mount) : writePermissionOf(mount);
  const [root, walk] = [valueOf(lookInside(mount)), valueOf(lookInside(mount, below))];
  if (isApiVolume(mount.volume) || root?.end !== 'found') return ofMount;
  const last =
    walk?.end === 'found'
      ? { path: walk.resolved, stat: walk.stat }
      : walk?.end === 'missing' && action === 'write'
        ? walk.parent
        : undefined;
  if (!last || !isWithin(last.path, root.resolved)) return ofMount;
  const item = { name: pathBelow(last.path, root.resolved) || undefined, stat: last.stat, basis: 'observed' } as const;
  const ofPath = permissionOn(mount.container, [item], action, isRemote(mount));
  return ofPath.verdict === 'yes' && action === 'read' ? ofMount : ofPath;
}
