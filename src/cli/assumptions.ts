import { GATE_NAMES, isGateName, NEWEST_KUBELET, type GateName } from '../declared/gates.ts';
import type { Assumptions } from '../model/pod/kubelet.ts';
import { formatVersion, parseVersion } from '../shared/version.ts';
import { UserError } from '../shared/errors.ts';
import type { Status } from '../shared/status.ts';
import { nearMisses } from '../shared/text.ts';

export function parseAssumptions(
  versionText: string | undefined,
  gateTexts: readonly string[],
  status: Status,
): Assumptions {
  const version = versionText === undefined ? undefined : parseVersion(versionText);
  if (versionText !== undefined && version?.major !== 1)
    throw new UserError(`--kube-version takes a version such as 1.30 or v1.30.2, not "${versionText}"`);
  if (version && version.minor > NEWEST_KUBELET.minor) {
    status.notice(
      `The newest kubelet that this version knows in full is ${formatVersion(NEWEST_KUBELET)}; ${versionText} may differ in ways that it does not know.`,
    );
  }

  const gates: Partial<Record<GateName, boolean>> = {};
  for (const setting of gateTexts.flatMap((text) => text.split(',')).filter((text) => text.trim() !== '')) {
    const [, name, value] = /^\s*(\w+)\s*=\s*(true|false|t|f|1|0)\s*$/i.exec(setting) ?? [];
    if (name === undefined || value === undefined)
      throw new UserError(`--feature-gates takes NAME=true or NAME=false, not "${setting}"`);
    const [guess] = [...nearMisses(name, GATE_NAMES), ...GATE_NAMES.filter((gate) => isShortFor(name, gate))];
    if (isGateName(name)) gates[name] = /^[t1]/i.test(value);
    // Other gates are passed over, so that a kubelet's whole list can be pasted.
    else if (guess) throw new UserError(`unknown feature gate "${name}"; did you mean ${guess}?`);
  }
  return { version, gates };
}

/** `RecursiveReadOnly` or `GitRepo`. No real gate is the start of one of ours. */
function isShortFor(name: string, gate: string): boolean {
  return name.length >= 'GitRepo'.length && gate.toLowerCase().startsWith(name.toLowerCase());
}
