// Where a league keeps things. Threads that need only its key and its store load no database by this.
import { join } from 'node:path';
import { remembered } from '../model/collections.js';
import { readKey } from '../sign/keys.js';
import { folderStore, type ObjectStore } from '../store/objects.js';
import type { Settings } from './settings.js';

export const SETTINGS = 'league.json';
export const KEY = 'key.pem';
export const TRUST = 'trust.json';
export const SQLITE = 'league.db';

/** Where a league's data lie, in place of what its settings say. */
export type Places = Pick<Settings, 'db' | 'store'>;

/** The S3 client takes longer to load than most of an operator's commands do, and they never touch the store. */
function lateBucket(url: string): ObjectStore {
  const bucket = remembered(async () => (await import('../store/s3.js')).s3Store(url));
  return {
    put: async (...args) => (await bucket()).put(...args),
    get: async (key) => (await bucket()).get(key),
    remove: async (key) => (await bucket()).remove(key),
    discard: async (key) => (await bucket()).discard(key),
    linkTo: async (key) => (await bucket()).linkTo(key),
    async *list(prefix) {
      yield* (await bucket()).list(prefix);
    },
  };
}

export function openStore(folder: string, { store }: Places): ObjectStore {
  return store === undefined ? folderStore(join(folder, 'store')) : lateBucket(store);
}

/** @throws UsageError unless the store can be written to. */
export async function checkStore(store: ObjectStore): Promise<void> {
  await store.put('probe', new Uint8Array(1));
  await store.remove('probe');
}

export const keyIn = (folder: string) => readKey(join(folder, KEY));
