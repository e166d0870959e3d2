import type { Files } from '../model/files.js';

export type PathCache = ReturnType<typeof openPathCache>;

/** A file in a zip is unpacked each time that it is opened, so the last few stay open for their next use. */
const IDLE_KEPT = 2;

export function openPathCache(files: Files) {
  /** The least recently used come first. */
  const entries = new Map<string, { name: string; opened: ReturnType<Files['openPath']>; users: number }>();

  function acquire(name: string) {
    const entry = entries.get(name) ?? { name, opened: files.openPath(name), users: 0 };
    entry.users++;
    entries.delete(name);
    entries.set(name, entry);
    return entry;
  }

  async function closeIdle(kept: number): Promise<void> {
    const idle = [...entries.values()].filter(({ users }) => users === 0);
    const oldest = idle.slice(0, Math.max(0, idle.length - kept));
    for (const { name } of oldest) entries.delete(name);
    // A failure to open one has been thrown to its user.
    await Promise.allSettled(oldest.map(async ({ opened }) => (await opened).close()));
  }

  return {
    /** Keeps several files on disk for as long as `use` runs. */
    async withPaths<T>(names: readonly string[], use: (pathOf: (name: string) => string) => Promise<T>): Promise<T> {
      const held = [...new Set(names)].map(acquire);
      try {
        const named = held.map(async ({ name, opened }) => [name, (await opened).path] as const);
        const paths = new Map(await Promise.all(named));
        return await use((name) => paths.get(name) as string);
      } finally {
        for (const entry of held) entry.users--;
        await closeIdle(IDLE_KEPT);
      }
    },
    close: () => closeIdle(0),
  };
}
