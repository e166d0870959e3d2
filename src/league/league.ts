import type { SigningKey } from '../sign/seal.js';
import type { ObjectStore } from '../store/objects.js';
import type { Database } from './database/tables.js';
import type { Settings } from './settings.js';

/** All that a league is. Servers share the database and the store, and each has its own copy of the folder. */
export interface League {
  folder: string;
  trustFile: string;
  settings: Settings;
  key: SigningKey;
  db: Database;
  store: ObjectStore;
  close(): Promise<void>;
}
