import { UsageError } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import type { SigningKey } from '../../sign/seal.js';

export interface CaptureOptions {
  /** A built-in rubric's name, or a frozen rubric's file. */
  rubric: string;
  /** The game's name, or its alias if it is held out. */
  game: string;
  /** The run's folder. */
  out: string;
  key: SigningKey;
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
  witnessed?: boolean;
  name?: string;
  model?: string;
  harness?: string;
  hardware?: string;
  /** About how long a chunk is. The default is 10 for a display and 60 for a file. */
  chunkSeconds?: number;
  /** Stops the recording of a display in good order, and leaves its episode open. */
  signal?: AbortSignal;
  /** Called once a display is being recorded, with the seconds that are left and the result's `id`. Play may start then. */
  onRecording?(secondsLeft: number, id: string): void;
  onNotice?(notice: string): void;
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

/** @throws UsageError for options that cannot go together. */
export function checkOptions(options: CaptureOptions): void {
  const { display, file, saves, startSaves, resume, end, supersede, chunkSeconds = 1 } = options;
  const faults: [unknown, string][] = [
    [display && file, 'Give --display or --file, not both.'],
    [
      [resume, end, supersede !== undefined].filter(Boolean).length > 1,
      'Give only one of --resume, --end and --supersede.',
    ],
    [end && end !== 'finished' && end !== 'setup-failed', '--end takes finished or setup-failed.'],
    [resume && file, '--resume goes on with a display. To import another recording, use --supersede.'],
    [end && (file || startSaves), '--end closes an episode as it is, and imports nothing.'],
    [startSaves && !saves, '--start-saves needs --saves, the save as it was after play.'],
    [
      startSaves && (display || resume),
      '--start-saves is for an import. With a display, --saves is sealed at the start.',
    ],
    [!(chunkSeconds >= 0.5 && chunkSeconds <= 600), '--chunk-seconds must be from 0.5 to 600.'],
  ];
  for (const [found, message] of faults) if (found) throw new UsageError(message);
}
