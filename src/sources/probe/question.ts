import type { NodeQuestion } from '../../linux/observation.ts';
import { MAX_PATH_BYTES } from './limits.ts';

/** Whether the kernel could be handed this text as a path. */
export function fitsInPath(text: string): boolean {
  return !text.includes('\0') && Buffer.byteLength(text) <= MAX_PATH_BYTES;
}

export function canFollow(path: string): boolean {
  return path.startsWith('/') && fitsInPath(path);
}

/** The names by which a question and its answer refer to one walk. */
export const walkName = {
  hostPath: (index: number): string => `h${index}`,
  volume: (index: number): string => `v${index}`,
  containerPath: (container: number, index: number): string => `c${container}.${index}`,
};

/** One short argument for each thing asked, so that no size of question meets the kernel's limit on one argument. */
export function questionArguments({ hostPaths, volumes, containers }: NodeQuestion): string[] {
  const rows = [
    ...hostPaths.flatMap(({ path, list, submounts }, index) =>
      canFollow(path)
        ? [['path', walkName.hostPath(index), list ? 'list' : '-', submounts ? 'submounts' : '-', path]]
        : [],
    ),
    ...volumes.flatMap(({ podUid, directory, below, list }, index) =>
      [podUid, directory, below].every(fitsInPath)
        ? [['volume', walkName.volume(index), list ? 'list' : '-', podUid, directory, `./${below}`.replace(/\/$/, '')]]
        : [],
    ),
    ...containers.flatMap(({ id, paths }, container) => [
      ['container', id],
      ...paths.flatMap(({ path }, index) =>
        canFollow(path) ? [['inside', walkName.containerPath(container, index), id, path]] : [],
      ),
    ]),
  ];
  return rows.map((row) => row.map(percentEncode).join(' '));
}

/** Leaves nothing that Kubernetes would expand or that would split a field. */
function percentEncode(text: string): string {
  return text.replace(/[^\w./-]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&'));
}
