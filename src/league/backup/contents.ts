import { z } from 'zod';
import type { Tables } from '../database/tables.js';

/** The columns that order each table, or null for one that a backup leaves out. None refers to a later one. */
const ORDER: { [Name in keyof Tables]: (keyof Tables[Name])[] | null } = {
  nonces: null,
  servers: null,
  uploads: null,
  board: ['revision'],
  entrants: ['id'],
  rubrics: ['digest'],
  runs: ['id'],
  gradings: ['run', 'rubric'],
  gradedEpisodes: ['run', 'rubric', 'place'],
  earlierSeals: ['run', 'rubric', 'evidence'],
  submissions: ['run'],
  reviews: ['digest'],
  disputes: ['id'],
  attempts: ['id'],
  episodes: ['attempt', 'place'],
  logEntries: ['attempt', 'place', 'number'],
};

export const KEPT_TABLES = Object.entries(ORDER).flatMap(([name, key]) =>
  key ? [{ name, key: key as string[] }] : [],
);

export const tableFile = (name: string) => `tables/${name}.jsonl`;
export const OBJECTS = 'objects/';

/** It is written last, so a backup that has it is whole. */
export const MANIFEST_FILE = 'backup.json';

export const MANIFEST = z.strictObject({
  format: z.literal('tickproof-league-backup/1'),
  madeAt: z.string(),
  /** The last migration that its tables had. */
  schema: z.string(),
  /** In the order in which they can be filled. */
  tables: z.array(z.string().regex(/^\w+$/)),
  /** Each file's digest, by its path. */
  files: z.record(z.string().regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/), z.string()),
});
export type Manifest = z.infer<typeof MANIFEST>;
