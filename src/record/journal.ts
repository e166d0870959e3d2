import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EpisodeWriter } from '../formats/native/write/episode-writer.js';
import { UsageError } from '../model/errors.js';
import { type Lines, MATCH_LOGS } from './match.js';

const CHECKPOINT_MS = 2000;

/** Writes a match's lines into its episode. */
export interface Journal {
  /** What the logs held when the episode was taken up. */
  logged: Lines;
  /** Takes the lines from tick 0, and adds those that the logs lack. @throws UsageError if they hold any others. */
  catchUp(lines: Lines): void;
  /** Adds lines, and now and then seals the logs. */
  add(lines: Lines): void;
}

export function readLogs({ folder }: EpisodeWriter): Lines {
  const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  return Object.fromEntries(MATCH_LOGS.map((log) => [log, read(join(folder, log))])) as Lines;
}

export function openJournal(episode: EpisodeWriter): Journal {
  const logged = readLogs(episode);
  let sealedAt = performance.now();
  return {
    logged,
    catchUp(lines) {
      const edited = MATCH_LOGS.find((log) => !lines[log].startsWith(logged[log]));
      if (edited) {
        throw new UsageError(
          `Cannot go on with ${episode.id}: its ${edited} does not fit its other logs and the game.`,
        );
      }
      for (const log of MATCH_LOGS) {
        if (log !== 'decisions.jsonl' || lines[log] !== '') episode.append(log, lines[log].slice(logged[log].length));
      }
    },
    add(lines) {
      for (const log of MATCH_LOGS) if (lines[log] !== '') episode.append(log, lines[log]);
      // Only just after a reply, when no response is being timed.
      const isBetweenTurns = lines['decisions.jsonl'] !== '' || lines['inputs.txt'] !== '';
      if (!isBetweenTurns || performance.now() - sealedAt < CHECKPOINT_MS) return;
      episode.checkpoint();
      sealedAt = performance.now();
    },
  };
}
