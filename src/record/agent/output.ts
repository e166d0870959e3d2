import { appendFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { LIMITS } from '../../model/limits.js';
import { makeFolder } from '../../system/write-whole.js';

export const OUTPUT_SUFFIX = '.output';
const KEPT_CHARACTERS = 2000;
const CUT = '\n[The rest was over the limit, and was left out.]\n';

/** Where agents' own output is kept. It is beside the run, since it may hold secrets and is never sealed. */
export const outputFolder = (run: string) => resolve(run) + OUTPUT_SUFFIX;

/** Keeps what an agent prints, in a file that is made at its first word. Writing never holds up the referee. */
export function keepOutput(file: string | null) {
  let tail = '';
  let waiting = '';
  let room = LIMITS.agentOutputBytes;
  let written = Promise.resolve();

  async function write(path: string): Promise<void> {
    const text = waiting;
    waiting = '';
    try {
      makeFolder(dirname(path), 0o700);
      await appendFile(path, text);
    } catch {
      // It is no evidence, so losing it must not cost the episode.
    }
  }

  return {
    add(text: string): void {
      tail = (tail + text).slice(-KEPT_CHARACTERS);
      if (file === null || text === '' || room < 0) return;
      room -= Buffer.byteLength(text);
      if (waiting === '') written = written.then(() => write(file));
      waiting += room < 0 ? CUT : text;
    },
    /** Gives the end of it, once all is written. */
    close: () => written.then(() => tail),
  };
}
