import { isRecord } from '../../../shared/json.ts';

/** The part of an object that is not settled in its file, because of a patch or a variable. */
export interface Reach {
  /** Anything but its metadata. */
  readonly content: boolean;
  /** Who its containers run as. */
  readonly identity: boolean;
  /** The names of volumes and the paths of mounts. */
  readonly mounts: readonly string[] | 'all';
}

export const EVERYTHING: Reach = { content: true, identity: true, mounts: 'all' };
export const MOUNT_LISTS = ['volumes', 'volumeMounts', 'volumeDevices', 'volumeClaimTemplates'];
const HEAD = ['apiVersion', 'kind', 'metadata'];
const HOLDERS_OF_MOUNTS = /\/(?:spec|template|jobTemplate|(?:init)?containers(?:\/\d+)?)$/i;

/** Of a strategic merge patch, or of a list of JSON patch operations. */
export function reachOf(patch: unknown): Reach {
  const mounts: string[] = [];
  const reached = { content: false, identity: false, all: false };
  const seen = new Set<unknown>();

  const addItem = (item: unknown): void => {
    const { name, mountPath, metadata } = isRecord(item)
      ? item
      : { name: undefined, mountPath: undefined, metadata: undefined };
    const names = [name, mountPath, isRecord(metadata) && metadata.name].filter((text) => typeof text === 'string');
    if (names.length === 0) reached.all = true;
    mounts.push(...names);
  };
  const visit = (value: unknown): void => {
    // Aliases can make a small patch very large.
    if (typeof value !== 'object' || value === null || seen.has(value)) return;
    seen.add(value);
    for (const [key, child] of Object.entries(value)) {
      if (key === 'securityContext') reached.identity = true;
      else if (key === '$patch') reached.all = true;
      else if (MOUNT_LISTS.includes(key)) [child].flat().forEach(addItem);
      else if (key !== 'env') visit(child);
    }
  };

  if (isRecord(patch)) {
    reached.content = Object.keys(patch).some((key) => !HEAD.includes(key));
    visit(patch);
  }
  for (const { path, value } of Array.isArray(patch) ? patch.filter(isRecord) : []) {
    const steps = String(path).split('/');
    reached.content ||= steps[1] !== 'metadata';
    reached.identity ||= steps.includes('securityContext');
    if (steps.at(-1) === '-' && MOUNT_LISTS.includes(steps.at(-2) ?? '')) addItem(value);
    else if (steps.some((step) => MOUNT_LISTS.includes(step)) || HOLDERS_OF_MOUNTS.test(String(path)))
      reached.all = true;
    else visit(value);
  }
  return { content: reached.content, identity: reached.identity, mounts: reached.all ? 'all' : mounts };
}
