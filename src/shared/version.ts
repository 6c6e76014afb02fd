export interface Version {
  readonly major: number;
  readonly minor: number;
  /** Infinity where only the minor was given: `1.9` means its last patch. */
  readonly patch: number;
}

/** Reads `1.30`, `v1.30.2` and vendors' forms such as `v1.30.2-eks-1552ad0` and `v1.30.2+k3s1`. */
export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+_].*)?$/.exec(text.trim());
  if (!match) return undefined;
  return { major: Number(match[1]), minor: Number(match[2]), patch: match[3] ? Number(match[3]) : Infinity };
}

export function formatVersion({ major, minor, patch }: Version): string {
  return patch === Infinity ? `${major}.${minor}` : `${major}.${minor}.${patch}`;
}

/** Whether `version` is `floor` or later. A floor without a patch means that minor's first. */
export function atLeast(version: Version, floor: string): boolean {
  const [major = 0, minor = 0, patch = 0] = floor.split('.').map(Number);
  return (version.major - major || version.minor - minor || version.patch - patch) >= 0;
}
