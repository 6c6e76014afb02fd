import pLimit from 'p-limit';

/** Runs `work` on every item, at most `limit` at once. The first failure rejects, and nothing more is started. */
export async function forEachLimited<T>(
  items: Iterable<T>,
  limit: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const limited = pLimit(limit);
  await limited.map(items, (item) =>
    work(item).catch((error: unknown) => {
      limited.clearQueue();
      throw error;
    }),
  );
}
