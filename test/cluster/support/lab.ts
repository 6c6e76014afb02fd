import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { openLab } from '../../lab/lab.ts';
import type { LabOptions } from '../../lab/options.ts';
import { startLabIn } from '../../lab/start.ts';

export { eventually } from '../../lab/eventually.ts';
export type { Lab } from '../../lab/lab.ts';

/** The two-node cluster that all test files share. Keep to a namespace, and to host paths, of your own. */
export function sharedLab() {
  return openLab(inject('sharedLab'));
}

/** A further cluster. `stop()` it when done; at the latest it goes when the run ends. */
export function startLab(options: LabOptions = {}) {
  return startLabIn(mkdtempSync(join(inject('labsFolder'), 'lab-')), options);
}
