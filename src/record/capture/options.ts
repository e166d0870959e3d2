import { type OptionNamer, UsageError } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import type { RubricSource } from '../../rubric/source.js';
import type { SetUpOptions } from '../set-up.js';

export interface CaptureOptions extends SetUpOptions {
  /** A built-in rubric's name, or a frozen rubric or its file. */
  rubric: RubricSource;
  /** The game's name, or its alias if it is held out. */
  game: string;
  /** Which of the game's trials, from 1, where the rubric asks for several. */
  trial?: number;
  /** An X display to record, such as `:0`. */
  display?: string;
  /** A finished recording to import. */
  file?: string;
  /** The folder of the game's save. */
  saves?: string;
  /** For an import, the save as it was before play. The default is no files. */
  startSaves?: string;
  /** The agent's log of inputs, as JSON lines. */
  inputs?: string;
  /** The agent's ledger of requests, as JSON lines. */
  requests?: string;
  resume?: boolean;
  end?: 'finished' | 'setup-failed';
  /** Why a filled cell is played again. */
  supersede?: string;
  /** About how long a chunk is. The default is 10 for a display and 60 for a file. */
  chunkSeconds?: number;
  /** Stops the recording of a display in good order, and leaves its episode open. */
  signal?: AbortSignal;
  /** Called once a display is being recorded, with the seconds that are left and the result's `id`. Play may start then. */
  onRecording?(secondsLeft: number, id: string): void;
}

export interface CaptureResult {
  /** The episode's id, under its alias if the game is held out. */
  id: string;
  /** How the episode ended, or null if it is still open. */
  ended: Ending['how'] | null;
  /** What left it open: `signal`, or the `end` of another call, which goes on to close it. */
  stoppedBy?: 'signal' | 'request';
  /** How much of the time budget was used. */
  seconds: number;
  budgetSeconds: number;
  chunks: number;
  snapshots: number;
  /** The games of the run that have not been started, held-out ones by their aliases. */
  empty: string[];
}

function findClash(options: CaptureOptions, option: OptionNamer): string | undefined {
  const { display, file, saves, startSaves, resume, end, supersede, chunkSeconds = 1 } = options;
  if (display && file) return `Give ${option('display')} or ${option('file')}, not both.`;
  if ([resume, end, supersede !== undefined].filter(Boolean).length > 1)
    return `Give only one of ${option('resume')}, ${option('end')} and ${option('supersede')}.`;
  if (end && end !== 'finished' && end !== 'setup-failed') return `${option('end')} takes finished or setup-failed.`;
  if (resume && file)
    return `${option('resume')} goes on with a display. To import another recording, use ${option('supersede')}.`;
  if (end && (file || startSaves)) return `${option('end')} closes an episode as it is, and imports nothing.`;
  if (startSaves && !saves) return `${option('startSaves')} needs ${option('saves')}, the save as it was after play.`;
  if (startSaves && (display || resume))
    return `${option('startSaves')} is for an import. With a display, ${option('saves')} is sealed at the start.`;
  return chunkSeconds >= 0.5 && chunkSeconds <= 600 ? undefined : `${option('chunkSeconds')} must be from 0.5 to 600.`;
}

/** @throws UsageError for options that cannot go together. */
export function checkOptions(options: CaptureOptions): void {
  if (findClash(options, String)) throw new UsageError((option) => String(findClash(options, option)));
}
