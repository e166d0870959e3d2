// What ranks each of the league's sheets, kept in a file, so that a server which starts need not read them all again.
import { createHash, hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { TrustFile } from '../../model/generated/trust.js';
import type { Entry } from '../../report/join/entry.js';
import { VERSION } from '../../system/home.js';
import { writeWhole } from '../../system/write-whole.js';

const FILE = 'board.cache';

export interface Summary {
  entry: Entry;
  /** Tells this grading from any other of its run and rubric, even in a database that was put back. */
  stamp: string;
  /** The keys and the rubric that a trust file may say something of. */
  restsOn: string[];
}

export interface Summaries {
  trust: TrustFile;
  bySource: Map<string, Summary>;
}

const CHECK_BYTES = 32;

/** The built program, which has all the code that summarises. An upgrade may replace it while a server runs. */
const PROGRAM = hash('sha256', readFileSync(new URL(import.meta.url)));

const checkOf = (bytes: Buffer) => createHash('sha256').update(VERSION).update(PROGRAM).update(bytes).digest();

/** Undefined unless this very build wrote them, and they are whole. They can always be made again. */
export function loadSummaries(folder: string): Summaries | undefined {
  try {
    const saved = readFileSync(join(folder, FILE));
    const bytes = saved.subarray(CHECK_BYTES);
    return checkOf(bytes).equals(saved.subarray(0, CHECK_BYTES)) ? deserialize(bytes) : undefined;
  } catch {
    return undefined;
  }
}

/** @throws UsageError */
export function saveSummaries(folder: string, summaries: Summaries): void {
  const bytes = serialize(summaries);
  writeWhole(join(folder, FILE), Buffer.concat([checkOf(bytes), bytes]));
}
