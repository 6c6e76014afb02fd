import type { Finding } from './report.ts';

export type Place = Pick<Finding, 'rule' | 'namespace' | 'workload' | 'container' | 'volume' | 'path'>;

/** A finding's rule and place. Saved reports are matched by it, so it must never change. */
export function placeKey({ rule, namespace, workload, container, volume, path }: Place): string {
  return JSON.stringify([
    rule,
    namespace,
    workload,
    container ?? '',
    path ?? '',
    path === undefined ? (volume ?? '') : '',
  ]);
}

/** Findings with one identity, as in two files that define one workload, are numbered from the second on. */
export function withFingerprints(findings: readonly Finding[]): Finding[] {
  // Loaded late, since it is slow to load and a table needs no digest.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const counts = new Map<string, number>();
  return findings.map((finding) => {
    const digest = createHash('sha256')
      .update(placeKey(finding) + (finding.variant ?? ''))
      .digest('hex')
      .slice(0, 32);
    const count = (counts.get(digest) ?? 0) + 1;
    counts.set(digest, count);
    return { ...finding, fingerprint: count > 1 ? `${digest}:${count}` : digest };
  });
}
