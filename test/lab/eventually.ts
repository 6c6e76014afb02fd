import { setTimeout } from 'node:timers/promises';

/** Repeats `check` while it throws. When the time is up, its last error is thrown. */
export async function eventually<T>(check: () => Promise<T> | T, timeoutMs = 150_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 100; ; pause = Math.min(pause * 1.5, 1000)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
    await setTimeout(pause);
  }
}
