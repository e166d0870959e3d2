import { capturedKindOf } from '../../evidence/table.js';
import { type EpisodeState, type RunPlan, RunWriter } from '../../formats/native/write/run-writer.js';
import { type Cell, episodeId } from '../../model/cell.js';
import { type OptionNamer, UsageError, type Wording, worded } from '../../model/errors.js';
import { validate } from '../../model/generated/capture-state.js';
import type { RunManifest } from '../../model/generated/run.js';
import { conform } from '../../model/json.js';
import { type CapturedRules, cellsOf, isCaptured, type Rubric, rulesOf, shownName } from '../../model/rubric.js';
import { loadRubric } from '../../rubric/find.js';
import { globsOf } from '../../saves/globs.js';
import { loadKey } from '../../sign/keys.js';
import { chooseCells } from '../cells.js';
import { changedOption, makeRunPlan } from '../set-up.js';
import type { OpenCapture } from './open-capture.js';
import type { CaptureOptions } from './options.js';
import type { SaveFolder } from './watch-save.js';

/** One call of `capture`, with the cell and the rules that it names. */
export interface CaptureJob {
  options: CaptureOptions;
  rubric: Rubric;
  rules: CapturedRules;
  /** The run to make, if there is none yet. */
  plan: RunPlan;
  cell: Cell;
  id: string;
  /** What messages call it: a held-out game goes by its alias. */
  name: string;
}

/** @throws UsageError unless the rubric has the game, and grades it from a recording or a save. */
export function planCapture(options: CaptureOptions): CaptureJob {
  const { rubric } = loadRubric(options.rubric);
  const trials = options.trial === undefined ? undefined : [options.trial];
  const [cell, ...others] = chooseCells(rubric, { games: [options.game], trials }) as [Cell, ...Cell[]];
  const rules = rulesOf(rubric, cell.game);
  const name = shownName(rubric, cell.game);
  if (!isCaptured(rules)) {
    throw new UsageError(`The rubric ${rubric.name} checks ${name} by replaying it.`, {
      hint: 'Use `tickproof record`.',
    });
  }
  if (others.length > 0) {
    const hint = (option: OptionNamer) => `Say which this is with ${option('trial')}.`;
    throw new UsageError(`The rubric ${rubric.name} has ${others.length + 1} trials of ${name}.`, { hint });
  }
  const plan = makeRunPlan(options, rubric, {
    defaultName: options.model ?? 'unnamed',
    pace: null,
    cells: cellsOf(rubric),
  });
  return {
    options,
    rubric,
    rules,
    plan,
    cell,
    id: episodeId(cell),
    name: cell.seed === null ? name : `${name}-${cell.seed}`,
  };
}

/** Whether notices leave out the game's paths and file names, which often hold its name. */
export const isDiscreet = ({ rules, options }: CaptureJob) => rules.heldOut !== undefined && !options.reveal;

/** What a notice calls one of the game's files or folders: its path, or what it is. */
export const shownPath = (job: CaptureJob, path: string, what: string) => (isDiscreet(job) ? `the ${what}` : path);

/** Says how the run was started, where this call disagrees. */
function disagreement(manifest: RunManifest, { options, rubric, plan }: CaptureJob): Wording | undefined {
  if (manifest.pace !== null) return 'by `tickproof record`';
  const changed = changedOption(manifest, { ...options, witnessed: plan.witnessed }, rubric);
  if (changed === undefined) return undefined;
  if (changed === 'rubric') return `under another rubric, ${manifest.rubric.name} (${manifest.rubric.digest})`;
  if (changed === 'witnessed') return (option) => `${manifest.witnessed ? 'with' : 'without'} ${option(changed)}`;
  const label = manifest.agent[changed];
  return (option) => (label ? `with ${option(changed)} "${label}"` : `without ${option(changed)}`);
}

/** Opens the run, or plans it with all of the rubric's cells. @throws UsageError if it was begun on other terms. */
export async function joinRun(job: CaptureJob): Promise<RunWriter> {
  const { out, key, onNotice } = job.options;
  const run = await RunWriter.create(out, job.plan, loadKey(key, onNotice), true);
  const how = disagreement(run.manifest, job);
  if (how) {
    throw new UsageError((option) => `${out} was started ${worded(how, option)}, and every capture in it must agree.`, {
      code: 'conflict',
      hint: (option) => `Or choose another ${option('out')}.`,
    });
  }
  return run;
}

/** @throws UsageError, saying what to do instead, unless the call suits what the cell holds. */
export async function checkCell(job: CaptureJob): Promise<EpisodeState> {
  const { out, resume, end, supersede } = job.options;
  const state = RunWriter.exists(out) ? (await joinRun(job)).state(job.cell) : 'empty';
  const refuse = (cause: string, hint?: Wording) =>
    new UsageError(`${job.name} in ${out} ${cause}.`, { code: 'conflict', hint });
  const again = (option: OptionNamer) => `${option('supersede')} REASON`;
  if (state === 'empty' && (resume || end === 'finished' || supersede !== undefined)) {
    throw refuse(`has not been captured, so there is nothing to ${resume ? 'resume' : end ? 'end' : 'supersede'}`);
  }
  if (state === 'finished' && supersede === undefined) {
    throw refuse(
      'is finished',
      (option) => `Only ${again(option)} plays it again, and the sheet then discloses both attempts.`,
    );
  }
  if (state === 'open' && !resume && !end && supersede === undefined) {
    throw refuse(
      'is open',
      (option) =>
        `Go on with ${option('resume')}, close it with ${option('end')} finished, or start again with ${again(option)}.`,
    );
  }
  return state;
}

/** Starts the cell, or its next attempt. */
export async function startCapture(job: CaptureJob): Promise<OpenCapture> {
  const { display, end, supersede } = job.options;
  const save = end ? undefined : saveToSeal(job);
  const state = { display, seconds: 0, logs: {}, saves: save && { globs: globsOf(save.rules), snapshots: [] } };
  const run = await joinRun(job);
  const start = supersede === undefined ? run.begin(job.cell, state) : run.supersede(job.cell, supersede, state);
  return { episode: await start, state: { ...state } };
}

/** Takes up an open episode where its last checkpoint left it. */
export async function reopenEpisode(job: CaptureJob): Promise<OpenCapture> {
  const episode = await (await joinRun(job)).resume(job.cell);
  try {
    return { episode, state: conform(episode.progress.state, validate, `The seal of ${job.name}`) };
  } catch (error) {
    episode.release();
    throw error;
  }
}

/** The save to seal, where the game is graded from one. */
export function saveToSeal({ options: { saves }, rules }: CaptureJob): SaveFolder | undefined {
  return saves !== undefined && rules.evidence === 'saves' ? { folder: saves, rules } : undefined;
}

/** @throws UsageError unless the call gives the evidence that the rubric grades. */
export function checkEvidence(job: CaptureJob): void {
  const { options, rules, name } = job;
  const { display, file, saves, resume, onNotice } = options;
  if (capturedKindOf(rules).table === 'saves') {
    if (saves) return;
    throw new UsageError(`${name} is graded from its save.`, { hint: (option) => `Give ${option('saves')} DIR.` });
  }
  if (!display && !file && !resume) {
    throw new UsageError(`${name} is graded from a recording.`, {
      hint: (option) => `Give ${option('display')} :0 or ${option('file')} VIDEO.`,
    });
  }
  if (saves)
    onNotice?.(`The rubric reads no save of ${name}, so nothing in ${shownPath(job, saves, 'save folder')} is sealed.`);
}
