import { NEWEST_KUBELET, stageOf, type GateName, type GateValues } from '../../declared/gates.ts';
import { kubeletGates } from '../../facts/api/gates.ts';
import type { NodeInfo } from '../../facts/api/node.ts';
import { serverVersion } from '../../facts/api/server.ts';
import { isPending, type Facts } from '../../facts/store.ts';
import { known, unknown, valueOf, type Fact, type Known, type Unknown } from '../../shared/fact.ts';
import { atLeast, formatVersion, parseVersion, type Version } from '../../shared/version.ts';

/** What the user told us to assume of every kubelet. */
export interface Assumptions {
  readonly version?: Version;
  readonly gates: GateValues;
}

export interface GateState {
  readonly enabled: boolean;
  readonly from: 'flag' | 'kubelet' | 'default';
  /** Whether this is only the default of a gate that the kubelet may have been given another value for. */
  readonly presumed: boolean;
}

const SUPPORTED_SKEW = 3;

/** The kubelet that runs a pod, or would. */
export class Kubelet {
  readonly node: Fact<NodeInfo> | undefined;
  readonly from: 'flag' | 'node' | 'server' | 'newest';
  /** Every version that it may have. */
  readonly versions: Known<readonly Version[]> | Unknown;
  /** For the report: the gates that were asked about and that exist at its version. */
  readonly gatesThatMattered = new Map<GateName, GateState>();
  readonly #facts: Facts;
  readonly #flags: GateValues;

  constructor(node: Fact<NodeInfo> | undefined, facts: Facts, assumptions: Assumptions) {
    this.#facts = facts;
    this.#flags = assumptions.gates;
    this.node = node;
    const ofNode = parseVersion(valueOf(this.node)?.kubeletVersion ?? '');
    const exact = assumptions.version ?? ofNode;
    // A node that is yet to be read may make the server's version needless.
    const server = exact || isPending(node) ? undefined : facts.get(serverVersion);
    this.from = assumptions.version ? 'flag' : ofNode ? 'node' : server?.state === 'absent' ? 'newest' : 'server';
    this.versions = exact ? known([exact]) : versionsBehind(server);
  }

  /** For people: "v1.34.3", or "1.31 to 1.34". */
  get label(): string {
    if (this.from === 'node') return valueOf(this.node)?.kubeletVersion ?? '';
    const versions = valueOf(this.versions)?.map(formatVersion) ?? ['of an unknown version'];
    return versions.length > 1 ? `${versions.at(-1)} to ${versions[0]}` : versions.join('');
  }

  /** Undefined where its possible versions disagree. */
  isAtLeast(floor: string): boolean | undefined {
    return valueOf(this.#agree((version) => atLeast(version, floor), Boolean));
  }

  gate(name: GateName): Known<GateState> | Unknown {
    const state = this.#agree(
      (version) => this.#gateAt(name, version),
      ({ enabled }) => enabled,
    );
    if (this.hasGate(name) && state.state === 'known') this.gatesThatMattered.set(name, state.value);
    return state;
  }

  hasGate(name: GateName): boolean {
    return valueOf(this.versions)?.some((version) => stageOf(name, version).gate !== 'absent') ?? false;
  }

  #gateAt(name: GateName, version: Version): GateState {
    const stage = stageOf(name, version);
    if (stage.gate !== 'settable') return { enabled: stage.enabled, from: 'default', presumed: false };
    const flagged = this.#flags[name];
    if (flagged !== undefined) return { enabled: flagged, from: 'flag', presumed: false };
    const node = this.from === 'node' ? valueOf(this.node) : undefined;
    const reported = node && valueOf(this.#facts.get(kubeletGates, `${node.name}/${node.kubeletVersion}`));
    const enabled = reported?.[name];
    if (enabled !== undefined) return { enabled, from: 'kubelet', presumed: false };
    return { enabled: stage.enabled, from: 'default', presumed: !reported };
  }

  #agree<T>(answer: (version: Version) => T, essence: (value: T) => unknown): Known<T> | Unknown {
    if (this.versions.state === 'unknown') return this.versions;
    const [first, ...others] = this.versions.value.map(answer);
    if (first !== undefined && others.every((other) => essence(other) === essence(first))) return known(first);
    const reason = this.node?.state === 'unknown' ? this.node.reason : 'unsupported';
    return unknown(reason, `kubelets ${this.label} differ in this; say which one runs it with --kube-version`);
  }
}

function versionsBehind(server: Fact<string> | undefined): Known<readonly Version[]> | Unknown {
  if (server?.state === 'absent') return known([NEWEST_KUBELET]);
  const version = parseVersion(valueOf(server) ?? '');
  if (!version) return unknown('unsupported', "the kubelet's version is not known; give it with --kube-version");
  const minors = Array.from({ length: SUPPORTED_SKEW + 1 }, (_, behind) => version.minor - behind);
  return known(minors.map((minor) => ({ major: version.major, minor, patch: Infinity })));
}
