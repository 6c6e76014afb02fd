import type { V1Container, V1SecurityContext, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import type { CutContainer } from '../declared/spec.ts';
import { isWithin } from '../linux/paths.ts';
import { identitiesOf } from '../model/access/identity.ts';
import type { Container } from '../model/pod/pod.ts';
import { unique } from '../shared/collections.ts';
import { filesIn, holdsSecret, plainSubPath } from './files.ts';
import {
  containerIn,
  freshName,
  mountIn,
  PLACES,
  volumeIn,
  withCosts,
  withMount,
  withSpec,
  withVolume,
  type Copy,
  type RevisedContainer,
  type Revision,
} from './revision.ts';

const SOURCE = '/source';
const COPY = '/copy';
/** The root of an emptyDir belongs to root, so a whole volume goes to a directory that the user can own. */
const DIRECTORY = 'files';
const NOBODY = 65534;

/** Writes the copies that were requested into the spec: for each an emptyDir, and an init container that fills it. */
export function withCopiers(revision: Revision, image: string): Revision {
  const { spec, ...rest } = revision.copies.reduce((revised, copy) => withCopier(revised, copy), revision);
  // Only an init container that a remedy has added has a command.
  const initContainers = spec.initContainers?.map(({ name, ...own }) =>
    own.command ? { name, image, ...own } : { name, ...own },
  );
  return { ...rest, spec: { ...spec, initContainers } };
}

function withCopier(revision: Revision, { volume, owner, mounts, closed }: Copy): Revision {
  const source = volumeIn(revision.spec, volume) ?? { name: volume };
  const secret = holdsSecret(source);
  const name = freshName(`writable-${volume}`, revision, owner.pod);
  const uses = mounts.flatMap((use) => {
    const mount = mountIn(revision.spec, use.container, use.mountPath);
    return mount ? { ...use, mount } : [];
  });
  const parts = unique(uses.map(({ mount }) => plainSubPath(mount.subPath)));
  const whole = parts.includes('');

  let revised = withVolume(
    revision,
    { name, emptyDir: secret ? { medium: 'Memory' } : {} },
    `Holds the copy of volume ${volume}${secret ? ", in memory, to keep it off the node's disk" : ''}.`,
  );
  for (const { container, mount, writes } of uses) {
    const reason = closed
      ? `Mounts a copy of volume ${volume} that only its user can read.`
      : writes
        ? `Volume ${volume} is always read-only, so this mounts a writable copy.`
        : `Shows what container "${owner.name}" wrote to the copy of volume ${volume}.`;
    revised = withMount(
      revised,
      container,
      redirected(mount, name, whole, writes && !(closed && mount.readOnly)),
      reason,
    );
  }

  const unknownUser = identitiesOf(owner)[0].uid === undefined;
  const copier: RevisedContainer = {
    name: freshName(`copy-${volume}`, revised, owner.pod),
    command: [
      'sh',
      '-ec',
      scriptFor(closed ? 'u+rw,go=' : unknownUser && !secret ? 'a+rw' : 'u+rw', unknownUser && secret && !closed),
      'copy',
    ],
    // `..data` holds the plain files, without the kubelet's links. Kubernetes reads `$$` as `$`.
    args: whole
      ? [`${SOURCE}/..data/`, `${COPY}/${DIRECTORY}`]
      : outermost(parts).flatMap((part) => [SOURCE, COPY].map((root) => `${root}/${part.split('$').join('$$')}`)),
    resources: resourcesOf(containerIn(revision.spec, owner.name)),
    securityContext: securityContextFor(owner, revision),
    volumeMounts: [
      { name: volume, mountPath: SOURCE, readOnly: true },
      { name, mountPath: COPY },
    ],
  };
  return withCosts(
    withSpec(
      revised,
      { initContainers: [copier, ...(revised.spec.initContainers ?? [])] },
      PLACES.initContainer(copier.name),
      `Copies volume ${volume} for container "${owner.name}", before the pod's own containers start.`,
    ),
    `the copy of volume ${volume} does not follow updates, and what is written to it goes with the pod`,
    costOfUser(owner, source, revision),
    filesIn(source, owner.pod).some(({ path }) => (path ? parts.includes(path) : !whole)) &&
      'a file that is mounted with subPath can be written, but not replaced or removed, as `sed -i` would',
  );
}

/**
 * Quotas, LimitRanges and pod-level limits have admitted the owner's, the pod's QoS class stays, and an init
 * container's are not added to the others'.
 */
export function resourcesOf(owner: CutContainer | undefined): V1Container['resources'] {
  const { requests, limits } = owner?.resources ?? {};
  const basic = (amounts: Record<string, string> = {}): Record<string, string> | undefined => {
    const entries = Object.entries(amounts).filter(([name]) => ['cpu', 'memory', 'ephemeral-storage'].includes(name));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  return basic(requests) || basic(limits) ? { requests: basic(requests), limits: basic(limits) } : undefined;
}

function redirected(mount: V1VolumeMount, name: string, whole: boolean, writes: boolean): V1VolumeMount {
  const { subPath, subPathExpr, readOnly, recursiveReadOnly, ...rest } = mount;
  const inCopy = (path: string): string => (whole ? [DIRECTORY, path].filter(Boolean).join('/') : path);
  return {
    ...rest,
    name,
    ...(subPathExpr ? { subPathExpr: inCopy(subPathExpr) } : { subPath: inCopy(plainSubPath(subPath)) }),
    ...(writes ? readOnly === false && { readOnly } : { readOnly: true, recursiveReadOnly }),
  };
}

function outermost(paths: readonly string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(`/${path}`, `/${other}`)));
}

/** Takes pairs of paths. A copy appears in one step, and a rerun keeps what the pod has written to it. */
function scriptFor(modes: string, opensDirectories: boolean): string {
  const partial = `${COPY}/..partial`;
  return [
    'umask 0',
    'while [ "$1" ]; do',
    '  if [ -e "$1" ] && [ ! -e "$2" ]; then',
    `    rm -rf ${partial}`,
    `    cp -RL "$1" ${partial}`,
    `    chmod -R ${modes} ${partial}`,
    ...(opensDirectories ? [`    find ${partial} -type d -exec chmod a+w {} +`] : []),
    '    mkdir -p "${2%/*}"',
    `    mv ${partial} "$2"`,
    '  fi',
    '  shift 2',
    'done',
    '',
  ].join('\n');
}

/** The owner's user, and no privilege. It repeats what Pod Security needs of a container where the owner sets it. */
export function securityContextFor(owner: Container, { spec }: Revision): V1SecurityContext {
  const own = containerIn(spec, owner.name)?.securityContext ?? {};
  const [{ uid, gid, mayBeRoot }] = identitiesOf(owner);
  const inherited = spec.securityContext ?? {};
  const foundUser = uid === undefined ? (mayBeRoot ? undefined : NOBODY) : uid || undefined;
  const runAsUser = own.runAsUser ?? (inherited.runAsUser === undefined ? foundUser : undefined);
  return {
    runAsUser,
    runAsGroup: own.runAsGroup ?? (inherited.runAsGroup === undefined ? gid || undefined : undefined),
    runAsNonRoot: own.runAsNonRoot,
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'] },
    // A profile that was made for the program may forbid what `cp` does.
    seccompProfile: own.seccompProfile && { type: 'RuntimeDefault' },
    seLinuxOptions: own.seLinuxOptions,
  };
}

function costOfUser(owner: Container, source: V1Volume, revision: Revision): string | undefined {
  const [{ uid, mayBeRoot }] = identitiesOf(owner);
  const written =
    containerIn(revision.spec, owner.name)?.securityContext?.runAsUser ?? revision.spec.securityContext?.runAsUser;
  const copy = `the copy of volume ${source.name}`;
  if (written !== undefined) return undefined;
  if (uid !== undefined)
    return `${copy} belongs to uid ${uid}, which container "${owner.name}" runs as now; if that changes, so must the init container's`;
  const unknown = `only its image says who container "${owner.name}" runs as, so ${copy}`;
  if (!holdsSecret(source))
    return `${unknown} is writable by any user, which a few programs refuse; with runAsUser set, \`fix\` keeps the modes`;
  return mayBeRoot
    ? `${unknown} belongs to root and keeps its modes; if the image has another user, set runAsUser first and make a new patch`
    : undefined;
}
