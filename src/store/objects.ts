import { createWriteStream, existsSync } from 'node:fs';
import { open, readdir, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { errnoOf, UsageError } from '../model/errors.js';
import { writeWholeWith } from '../system/write-whole.js';

/** Whole files by key, such as `runs/ID.zip`. A key is made by this program, and never of a stranger's text. */
export interface ObjectStore {
  /** Stores all of it or none, in place of what the key held. `size` is a stream's length. */
  put(key: string, body: Uint8Array | Readable, size?: number): Promise<void>;
  /** @throws UsageError, with the code `not-found`, where there is no such object. */
  get(key: string): Promise<Readable>;
  /** Does nothing where there is no such object. */
  remove(key: string): Promise<void>;
  /** `remove`, for a key whose `put` was cut short and may have left parts of it. */
  discard(key: string): Promise<void>;
  /** Every key that starts with `prefix`. */
  list(prefix: string): AsyncIterable<string>;
  /** A URL at which another machine can read one object for a day, where the store has such. */
  linkTo?(key: string): Promise<string>;
}

export const noSuchObject = (key: string) => new UsageError(`The store has no ${key}.`, { code: 'not-found' });

export function folderStore(folder: string): ObjectStore {
  function pathOf(key: string): string {
    if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(key)) throw new Error(`${key} cannot be a key of a store.`);
    return join(folder, key);
  }
  return {
    put: async (key, body) =>
      writeWholeWith(pathOf(key), (partial) =>
        // Flushed by the stream, a large file does not hold this thread up.
        pipeline(body instanceof Readable ? body : Readable.from([body]), createWriteStream(partial, { flush: true })),
      ),
    async get(key) {
      try {
        return (await open(pathOf(key))).createReadStream();
      } catch (error) {
        throw errnoOf(error) === 'ENOENT' ? noSuchObject(key) : error;
      }
    },
    remove: async (key) => rm(pathOf(key), { force: true }),
    async discard(key) {
      const [above, name] = [dirname(pathOf(key)), basename(key)];
      for (const each of existsSync(above) ? await readdir(above) : [])
        if (each === name || each.startsWith(`.${name}.`)) await rm(join(above, each), { force: true });
    },
    async *list(prefix) {
      const above = join(folder, prefix.slice(0, prefix.lastIndexOf('/') + 1));
      if (!existsSync(above)) return;
      for (const entry of await readdir(above, { recursive: true, withFileTypes: true })) {
        const key = relative(folder, join(entry.parentPath, entry.name));
        if (entry.isFile() && !entry.name.startsWith('.') && key.startsWith(prefix)) yield key;
      }
    },
  };
}

/** Undefined where there is no such object. */
export function getIfThere(store: ObjectStore, key: string): Promise<Readable | undefined> {
  return store.get(key).catch((error: unknown) => {
    if (error instanceof UsageError && error.code === 'not-found') return undefined;
    throw error;
  });
}

/** Copies an object to a file. */
export async function download(store: ObjectStore, key: string, file: string): Promise<void> {
  await pipeline(await store.get(key), createWriteStream(file));
}
