import { readFileSync } from 'node:fs';
import { normalize } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import * as v from 'valibot';
import { groupBy } from '../shared/collections.ts';
import { describeSystemError, UserError } from '../shared/errors.ts';
import { parseObject } from '../shared/json.ts';
import { BINARY_NAME } from '../shared/plugin.ts';
import { placeKey } from './identity.ts';
import type { Finding, Report } from './report.ts';

const text = v.optional(v.string());
const SAVED_REPORT = v.object({
  apiVersion: v.literal(`${BINARY_NAME}/v1`),
  findings: v.array(
    v.object({
      rule: v.string(),
      namespace: v.string(),
      workload: v.string(),
      container: text,
      volume: text,
      path: text,
      variant: text,
      location: v.optional(v.object({ file: v.string() })),
    }),
  ),
});

export type Baseline = v.InferOutput<typeof SAVED_REPORT>['findings'];

export function readBaseline(file: string): Baseline {
  let saved: unknown;
  try {
    saved = parseObject(legacyHookDecode(readFileSync(file)));
  } catch (error) {
    throw new UserError(`cannot read the baseline ${file}: ${describeSystemError(error)}`);
  }
  const result = v.safeParse(SAVED_REPORT, saved);
  if (result.success) return result.output.findings;
  const cause = saved ? `its ${v.getDotPath(result.issues[0])} is not a report's` : 'it is not one JSON object';
  throw new UserError(`cannot use the baseline ${file}: ${cause}; save one with audit -o json`);
}

/** Marks the findings themselves, since their source lines are looked up by them. */
export function comparedWith(report: Report, baseline: Baseline): Report {
  const known = knownFindings(report.findings, baseline);
  for (const finding of report.findings) Object.assign(finding, { baseline: known.has(finding) ? 'unchanged' : 'new' });
  return { ...report, summary: { ...report.summary, baseline: known.size } };
}

/**
 * The findings that the baseline has. In files, each of its entries stands for one finding, in its own file if it can,
 * so that a copy in another file is new and a moved file is not. In a cluster it stands for that finding on any node.
 */
function knownFindings(findings: readonly Finding[], baseline: Baseline): Set<Finding> {
  const unclaimed = groupBy(baseline, placeKey);
  const known = new Set<Finding>();
  const fileOf = ({ location }: Pick<Baseline[number], 'location'>): string =>
    normalize(location?.file.replaceAll('\\', '/') ?? '');
  for (const inSameFile of [true, false]) {
    for (const finding of findings.filter((each) => !known.has(each))) {
      const entries = unclaimed.get(placeKey(finding)) ?? [];
      // The first release had no variants.
      const index = entries.findIndex(
        (entry) =>
          (entry.variant ?? finding.variant) === finding.variant && (!inSameFile || fileOf(entry) === fileOf(finding)),
      );
      if (index < 0) continue;
      known.add(finding);
      if (finding.location) entries.splice(index, 1);
    }
  }
  return known;
}
