import { join } from 'node:path';
import { EPISODE } from '../formats/native/layout.js';
import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import { type Cell, episodeId } from '../model/cell.js';
import type { Outcome } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { type Ending, validate } from '../model/generated/episode.js';
import { rulesOf, shownName } from '../model/rubric.js';
import { readUserJson } from '../system/user-file.js';
import { readDecisions } from './hosts/engine/past.js';
import type { OpenEpisode } from './hosts/host.js';
import { type CellSpec, HOSTS } from './hosts/table.js';
import type { ActiveRun } from './open-run.js';

/** What the recorder saw. Only `verify` gives a score that counts. */
export interface RecordedEpisode {
  /** The episode's id, under its alias if the game is held out. */
  id: string;
  outcome: Outcome;
  /** Null if the agent or the game never started, and for a trial, which only `verify` grades. */
  score: number | null;
  ticks: number;
  ended: Ending;
  /** For a trial of a desktop game, how much of its time budget it used. */
  seconds?: number;
}

/** Nothing was played, so a resume tries the cell again. */
export const neverStarted = ({ how }: Ending) => how === 'agent-never-started' || how === 'setup-failed';

/** The agent's model or this machine failed it. Its episode is open, and nothing more was begun. */
export class EpisodeLeftOpen extends UsageError {
  constructor(id: string, why: string) {
    super(`${id} is left open. ${why}`, {
      code: 'unavailable',
      hint: (option) => `Once that is put right, go on with ${option('resume')}.`,
    });
  }
}

export const isHeldOut = ({ rubric }: ActiveRun, { game }: Cell) => rulesOf(rubric, game)?.heldOut !== undefined;

export const shownId = ({ rubric }: ActiveRun, { game, seed }: Cell) =>
  episodeId({ game: shownName(rubric, game), seed });

/** An agent that hung from the start gets nothing, whatever the game gives an idle player. */
function neverAnswered(run: ActiveRun, cell: Cell): boolean {
  const id = episodeId(cell);
  return readDecisions({ id, folder: join(run.writer.folder, id) })[0]?.reply === null;
}

function summarise(run: ActiveRun, cell: Cell, { ended, replay, wallSeconds }: EpisodeEnd): RecordedEpisode {
  const { outcome = 'unfinished', score = 0, ticks = 0 } = replay ?? {};
  const cause = isHeldOut(run, cell) ? undefined : ended.cause;
  const failed = outcome === 'unfinished' || (ended.cause !== undefined && neverAnswered(run, cell));
  return {
    id: shownId(run, cell),
    outcome,
    score: neverStarted(ended) || !replay ? null : failed ? 0 : score,
    ticks,
    ended: { how: ended.how, ...(cause && { cause }) },
    ...(!replay && !neverStarted(ended) && { seconds: wallSeconds ?? 0 }),
  };
}

const recordOf = (run: ActiveRun, cell: Cell) =>
  readUserJson(join(run.writer.folder, episodeId(cell), EPISODE), validate);

function whyAgain(run: ActiveRun, cell: Cell): string {
  if (recordOf(run, cell).ended.how === 'setup-failed')
    return 'The game did not start, so the agent saw nothing of it.';
  return 'The agent never started, and saw nothing of the game.';
}

/** The episode that settles a cell, or null while the cell is still to be played. */
export function settled(run: ActiveRun, cell: Cell): RecordedEpisode | null {
  if (run.writer.state(cell) !== 'finished') return null;
  const record = recordOf(run, cell);
  return neverStarted(record.ended) ? null : summarise(run, cell, record);
}

/** Takes up a cell that is not settled, lets `play` fill its logs, and seals it. */
export async function recordEpisode(
  run: ActiveRun,
  spec: CellSpec,
  play: (episode: OpenEpisode) => Promise<EpisodeEnd>,
): Promise<RecordedEpisode> {
  const state = run.writer.state(spec);
  const take = {
    empty: () => run.writer.begin(spec),
    open: () => run.writer.resume(spec),
    finished: () => run.writer.supersede(spec, whyAgain(run, spec)),
  };
  const writer = await take[state]();
  try {
    const resumed = state === 'open';
    const end = await play({ writer, resumed, secrets: run.secrets, onTrial: run.onTrial });
    const started = !neverStarted(end.ended);
    const wantsVideo = started && run.writer.manifest.recording?.video;
    const video = wantsVideo ? await HOSTS[spec.host].addVideo?.(spec, writer, end, run.engine) : undefined;
    // What was played before an interruption stays open, and is never set aside as an attempt.
    if (started || !resumed) await writer.finish({ ...end, ...(video && { video }) });
    return summarise(run, spec, end);
  } finally {
    await Promise.resolve(HOSTS[spec.host].release?.(writer)).finally(() => writer.release());
  }
}
