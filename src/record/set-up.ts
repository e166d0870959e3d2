import { planOf } from '../formats/native/manifest.js';
import type { RunPlan } from '../formats/native/write/run-writer.js';
import { drawSeeds } from '../model/draw.js';
import { UsageError } from '../model/errors.js';
import type { RunManifest } from '../model/generated/run.js';
import { isUndrawn, type Rubric } from '../model/rubric.js';
import type { KeySource } from '../sign/keys.js';
// What `record`, `capture` and the library's recorder do alike before anything is played.

export interface SetUpOptions {
  /** The run's folder. */
  out: string;
  /** A key, or its file. The default is the user's own, made on first use. */
  key?: KeySource;
  name?: string;
  model?: string;
  harness?: string;
  hardware?: string;
  witnessed?: boolean;
  /** Give failures in full, though they could name a held-out game. */
  reveal?: boolean;
  onNotice?(notice: string): void;
}

const LABELS = ['name', 'model', 'harness', 'hardware'] as const;

export function checkLabels(options: SetUpOptions): void {
  const unfit = LABELS.find((label) => options[label] === '' || [...(options[label] ?? '')].length > 300);
  if (unfit) throw new UsageError((option) => `${option(unfit)} takes 1 to 300 characters.`);
}

/** Draws the seeds that the cells wait for. @throws UsageError for a label that a run cannot hold. */
export function makeRunPlan(
  options: SetUpOptions,
  rubric: Rubric,
  { defaultName, pace, cells }: Pick<RunPlan, 'pace' | 'cells'> & { defaultName: string },
): RunPlan {
  checkLabels(options);
  const { name = defaultName, model, harness, hardware, witnessed = false } = options;
  const drawn = drawSeeds(cells, (cell) => isUndrawn(rubric, cell));
  return { agent: { name, model, harness, hardware }, pace, ...planOf(rubric), ...drawn, witnessed };
}

/** The first of the shared options that is given again, and is not what the run began with. */
export function changedOption(manifest: RunManifest, options: SetUpOptions, rubric: Rubric) {
  if (rubric.digest !== manifest.rubric.digest) return 'rubric';
  if (options.witnessed !== undefined && options.witnessed !== manifest.witnessed) return 'witnessed';
  return LABELS.find((label) => options[label] !== undefined && options[label] !== manifest.agent[label]);
}
