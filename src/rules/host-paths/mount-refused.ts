import { failureOfVolume } from '../../model/failure/failures.ts';
import { mountOutputIn, mountTypeIn } from '../../model/failure/mount-output.ts';
import { serverOf } from '../../model/node/storage.ts';
import { volumeField, type Mount } from '../../model/pod/pod.ts';
import { valueOf } from '../../shared/fact.ts';
import { defineRule } from '../rule.ts';

interface Attempt {
  /** "the NFS server nas", or "the server". */
  readonly server: string;
  readonly type: string;
  /** Where its options are written. */
  readonly options: string;
}

interface Cause {
  readonly output: RegExp;
  readonly actual: string;
  readonly problem: (attempt: Attempt) => string;
  readonly help: (attempt: Attempt) => string;
}

const HELPERS: ReadonlyMap<string, string> = new Map([
  ['nfs', 'nfs-common (Debian, Ubuntu) or nfs-utils'],
  ['nfs4', 'nfs-common (Debian, Ubuntu) or nfs-utils'],
  ['cifs', 'cifs-utils'],
]);

/** As util-linux, nfs-utils and cifs-utils word them. The first that matches counts. */
const CAUSES: readonly Cause[] = [
  {
    output: /helper program|didn't pass remote address|unknown filesystem type|filesystem not supported by the system/,
    actual: 'no mount helper',
    problem: ({ type }) => `the node cannot mount ${type}`,
    help: ({ type }) =>
      `install ${HELPERS.get(type) ?? `the mount helper or the kernel module for ${type}`} on every node`,
  },
  {
    output: /Failed to resolve server|could not resolve address/,
    actual: 'server not found',
    problem: ({ server }) => `the name of ${server} does not resolve`,
    help: () => "correct the name, or give an address: the node resolves it, and usually knows no Service's name",
  },
  {
    // What nfs-utils 2.8 says when no name server answers.
    output: /Resource temporarily unavailable/,
    actual: 'server not found',
    problem: ({ server }) => `the node cannot look up or reach ${server}`,
    help: () => "check the node's DNS, or give the server's address",
  },
  {
    output: /reason given by server: No such file or directory|mount error\((2|6)\)/,
    actual: 'no such export',
    problem: ({ server }) => `${server} has no such path, or does not offer it`,
    help: () => 'correct the path, or create and export it on the server',
  },
  {
    output: /access denied by server/,
    actual: 'export denied',
    problem: ({ server }) => `${server} does not export that path to this node`,
    help: () => "check the path, and allow the node's address in the server's exports or access policy",
  },
  {
    output: /mount error\((13|126|127)\)/,
    actual: 'login refused',
    problem: ({ server }) => `${server} refuses the login`,
    help: () => "check the user, password and domain in the volume's Secret, and that this user may use the share",
  },
  {
    output: /Connection (refused|timed out)|No route to host|Network is unreachable|mount error\((101|11[01235])\)/,
    actual: 'server unreachable',
    problem: ({ server }) => `the node cannot reach ${server}`,
    help: ({ type }) => `check that the server runs, and that port ${type === 'cifs' ? 445 : 2049} is open to the node`,
  },
  {
    output: /rpc\.statd is not running/,
    actual: 'no rpc.statd',
    problem: () => 'NFS version 3 needs rpc.statd on the node',
    help: ({ options }) => `start rpc.statd on every node, or set nfsvers=4.1 in ${options}`,
  },
  {
    output: /Protocol not supported|version or transport protocol is not supported|mount error\(95\)/,
    actual: 'version not offered',
    problem: ({ server }) => `${server} does not offer that version of the protocol`,
    help: ({ type, options }) => `set ${type === 'cifs' ? 'vers' : 'nfsvers'} to one that it offers, in ${options}`,
  },
  {
    output: /incorrect mount option|Unknown parameter|Bad value for|parsing error|invalid .*option|mount error\(22\)/i,
    actual: 'bad mount option',
    problem: () => 'a mount option is wrong',
    help: ({ options }) => `correct ${options}; nothing checks them before the mount`,
  },
  {
    output: /wrong fs type, bad option, bad superblock/,
    actual: 'bad option or file system',
    problem: () => 'the kernel refuses a mount option or the file system',
    help: ({ options }) => `check fsType and ${options}; \`dmesg\` on the node says which is wrong`,
  },
];

export const mountRefused = defineRule({
  id: 'mount-refused',
  group: 'Host paths',
  summary: "The node's `mount` command fails for a volume, as for a wrong NFS export, SMB login or mount option.",
  severity: 'error',
  symptoms: [
    '`MountVolume.SetUp failed … mount failed: exit status 32`',
    '`mount.nfs: access denied by server while mounting`, or `reason given by server: No such file or directory`',
    '`bad option; for several filesystems (e.g. nfs, cifs) you might need a /sbin/mount.<type> helper program`',
    '`mount error(13): Permission denied`',
  ],
  cause:
    'The kubelet or a CSI driver runs `mount`, and puts what it printed at the end of a long event. The rule quotes that part alone, and names its cause: ' +
    "the node's helper program, the server's name, the way to it, the export, the login, the protocol's version or an option.",
  fix: "Follow the finding's help. The kubelet tries again about every two minutes; a changed inline volume takes a new pod.",
  mount(mount) {
    const { pod, volume } = mount;
    if (pod.mounts.find((other) => other.volume === volume) !== mount) return undefined;
    const failure = failureOfVolume(pod, volume) ?? '';
    const output = mountOutputIn(failure);
    if (output === undefined) return undefined;
    const attempt = attemptOf(mount, mountTypeIn(failure) ?? volume.sourceType ?? 'its file system');
    const cause = CAUSES.find((candidate) => candidate.output.test(output));
    const options = valueOf(volume.claim?.persistentVolume)?.mountOptions ?? [];
    return {
      severity: 'error',
      message: `volume ${volume.name} cannot be mounted${cause ? `: ${cause.problem(attempt)}` : ''}`,
      actual: cause?.actual ?? 'not mounted',
      notes: [`mount says: ${output}`, /option/.test(cause?.actual ?? '') && optionsNote(options)],
      help: cause?.help(attempt) ?? '`dmesg` on the node may say more',
      field: volumeField(volume),
      supersedes: true,
    };
  },
});

function attemptOf(mount: Mount, type: string): Attempt {
  const server = serverOf(mount);
  const persistent = valueOf(mount.volume.claim?.persistentVolume)?.name;
  return {
    type,
    server: server === undefined ? 'its server' : `the server ${server}`,
    options: `the mountOptions of ${persistent === undefined ? 'a PersistentVolume' : `PersistentVolume ${persistent}`}`,
  };
}

/** An option may hold a password. */
function optionsNote(options: readonly string[]): string | false {
  const shown = options.map((option) => option.replace(/^((?:pass|secret|key|token)[^=]*)=.*/i, '$1=…'));
  return shown.length > 0 && `its options are ${shown.join(',')}`;
}
