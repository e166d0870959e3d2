import { planOf } from '../../formats/native/manifest.js';
import type { EpisodeWriter } from '../../formats/native/write/episode-writer.js';
import { type EpisodeState, type RunPlan, RunWriter } from '../../formats/native/write/run-writer.js';
import { type Cell, episodeId } from '../../model/cell.js';
import { UsageError } from '../../model/errors.js';
import { type CaptureState, validate } from '../../model/generated/capture-state.js';
import type { RunManifest } from '../../model/generated/run.js';
import { conform } from '../../model/json.js';
import { cellsOf, type Rubric, rulesOf, type SaveRules, shownName, type VideoRules } from '../../model/rubric.js';
import { loadRubric } from '../../rubric/find.js';
import { globsOf } from '../../saves/globs.js';
import { chooseCells } from '../fixtures.js';
import type { CaptureOptions } from './options.js';
import type { Take } from './take.js';
import type { SaveFolder } from './watch-save.js';

/** One call of `capture`, with the cell and the rules that it names. */
export interface Job {
  options: CaptureOptions;
  rubric: Rubric;
  rules: VideoRules | SaveRules;
  cell: Cell;
  id: string;
  /** What messages call it: a held-out game goes by its alias. */
  name: string;
}

const LABELS = ['name', 'model', 'harness', 'hardware'] as const;

/** @throws UsageError unless the rubric has the game, and grades it from a recording or a save. */
export function jobOf(options: CaptureOptions): Job {
  const { rubric } = loadRubric(options.rubric);
  const [cell] = chooseCells(rubric, { games: [options.game] }) as [Cell];
  const [rules, name] = [rulesOf(rubric, cell.game), shownName(rubric, cell.game)];
  if (!rules || rules.evidence === 'replay') {
    throw new UsageError(`The rubric ${rubric.name} checks ${name} by replaying it. Use \`tickproof record\`.`);
  }
  const long = LABELS.find((label) => options[label] === '' || [...(options[label] ?? '')].length > 300);
  if (long) throw new UsageError(`--${long} takes 1 to 300 characters.`);
  return { options, rubric, rules, cell, id: episodeId(cell), name };
}

function runPlanOf({ options, rubric }: Job): RunPlan {
  const { model, harness, hardware, name = model ?? 'unnamed', witnessed = false } = options;
  return {
    agent: { name, model, harness, hardware },
    pace: null,
    ...planOf(rubric),
    cells: cellsOf(rubric),
    witnessed,
  };
}

function disagreement(manifest: RunManifest, { options, rubric }: Job): string | undefined {
  if (manifest.pace !== null) return 'by `tickproof record`';
  if (manifest.rubric.digest !== rubric.digest) {
    return `under another rubric, ${manifest.rubric.name} (${manifest.rubric.digest})`;
  }
  if (manifest.witnessed !== Boolean(options.witnessed))
    return `${manifest.witnessed ? 'with' : 'without'} --witnessed`;
  const label = LABELS.find((each) => options[each] !== undefined && options[each] !== manifest.agent[each]);
  return label && (manifest.agent[label] ? `with --${label} "${manifest.agent[label]}"` : `without --${label}`);
}

/** Opens the run, or plans it with all of the rubric's cells. @throws UsageError if it was begun on other terms. */
export async function joinRun(job: Job): Promise<RunWriter> {
  const { out, key } = job.options;
  const run = await RunWriter.create(out, runPlanOf(job), key, true);
  const how = disagreement(run.manifest, job);
  if (how)
    throw new UsageError(`${out} was started ${how}, and every capture in it must agree. Or choose another --out.`);
  return run;
}

/** @throws UsageError, saying what to do instead, unless the call suits what the cell holds. */
export async function checkCell(job: Job): Promise<EpisodeState> {
  const { out, resume, end, supersede } = job.options;
  const state = RunWriter.exists(out) ? (await joinRun(job)).state(job.cell) : 'empty';
  const refuse = (cause: string) => new UsageError(`${job.name} in ${out} ${cause}.`);
  if (state === 'empty' && (resume || end === 'finished' || supersede !== undefined)) {
    throw refuse(`has not been captured, so there is nothing to ${resume ? 'resume' : end ? 'end' : 'supersede'}`);
  }
  if (state === 'finished' && supersede === undefined) {
    throw refuse('is finished. Only --supersede REASON plays it again, and the sheet then discloses both attempts');
  }
  if (state === 'open' && !resume && !end && supersede === undefined) {
    throw refuse('is open. Go on with --resume, close it with --end finished, or start again with --supersede REASON');
  }
  return state;
}

/** What an episode holds before anything is captured. */
export function firstState(job: Job): CaptureState {
  const { display, end } = job.options;
  const save = end ? undefined : saveOf(job);
  return { display, seconds: 0, logs: {}, saves: save && { globs: globsOf(save.rules), snapshots: [] } };
}

/** Starts the cell, or its next attempt. */
export async function startEpisode(job: Job, state: CaptureState): Promise<EpisodeWriter> {
  const run = await joinRun(job);
  const { supersede } = job.options;
  return supersede === undefined ? run.begin(job.cell, { ...state }) : run.supersede(job.cell, supersede, { ...state });
}

/** Takes up an open episode where its last checkpoint left it. */
export async function reopenEpisode(job: Job): Promise<Take> {
  const episode = await (await joinRun(job)).resume(job.cell);
  try {
    return { episode, state: conform(episode.progress.state, validate, `The seal of ${job.name}`) };
  } catch (error) {
    episode.release();
    throw error;
  }
}

/** The save to seal, where the game is graded from one. */
export function saveOf({ options: { saves }, rules }: Job): SaveFolder | undefined {
  return saves !== undefined && rules.evidence === 'saves' ? { folder: saves, rules } : undefined;
}

/** @throws UsageError unless the call gives the evidence that the rubric grades. */
export function checkEvidence({ options, rules, name }: Job): void {
  const { display, file, saves, resume, onNotice } = options;
  if (rules.evidence === 'saves' && !saves) throw new UsageError(`${name} is graded from its save. Give --saves DIR.`);
  if (rules.evidence !== 'video') return;
  if (!display && !file && !resume) {
    throw new UsageError(`${name} is graded from a recording. Give --display :0 or --file VIDEO.`);
  }
  if (saves) onNotice?.(`The rubric reads no save of ${name}, so nothing in ${saves} is sealed.`);
}
