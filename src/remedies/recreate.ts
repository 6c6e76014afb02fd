import type { Remedy } from './remedy.ts';
import { OUTDATED, withCosts, withSettings } from './revision.ts';

export const recreate: Remedy = {
  stage: 'declarations',
  apply(revision, { target: { kind, settings } }) {
    if (kind !== 'Deployment' || !settings) return 'only a Deployment has that strategy';
    if (settings.strategy?.type === 'Recreate') return OUTDATED;
    if ((settings.replicas ?? 1) > 1) return `its ${settings.replicas} replicas would still share the claim`;
    const reason = 'Stops the old pod before the new one starts, so that they never want the claim at once.';
    return withCosts(
      withSettings(revision, { strategy: { type: 'Recreate' } }, reason),
      'every update, this one too, has a moment with no pod',
    );
  },
};
