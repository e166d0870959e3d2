import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../../model/errors.js';
import type { SaveRules } from '../../model/rubric.js';
import { describeMilestones } from '../../saves/read.js';
import { snapshotSave } from '../../saves/snapshot.js';
import { addSnapshot, checkpoint, digestOfSave, isLastSnapshot, type OpenCapture, type Save } from './open-capture.js';

/** The user's save, and the rules that say which of its files to seal. */
export interface SaveFolder {
  folder: string;
  rules: SaveRules;
}

/** A change that reaches no rung is sealed at most this often, since some games save all the time. */
const INTERVAL_SECONDS = 30;
/** A save that is unreadable for this long is not being written. It is sealed, since it may hide a sign of cheating. */
const DAMAGED_SECONDS = 5;
/** A look at the save that ends later than this after the budget is dropped, as when the machine was asleep. */
const LATE_SECONDS = 1;

/** A save that cannot be read at the moment. */
export class SaveFault extends UsageError {}

/** A game that has just begun may not have made its folder yet. */
export async function saveNow({ folder, rules }: SaveFolder): Promise<Save> {
  if (!existsSync(folder)) return new Map();
  return snapshotSave(folder, rules).catch((cause: unknown) =>
    Promise.reject(new SaveFault(messageOf(cause), { cause })),
  );
}

/**
 * Each call looks at the save. One that reaches a rung is sealed at once, so that a crash cannot put that rung in
 * the gap before a resume. Of any other change only the digest is sealed, until the last look. `clock` gives the seconds of budget used.
 */
export function watchSave(
  capture: OpenCapture,
  save: SaveFolder,
  clock: () => number,
): (last: boolean) => Promise<void> {
  const { state } = capture;
  const { budgetSeconds } = save.rules;
  let sealed: string | null | undefined;
  let damagedSince: number | undefined;
  return async (last) => {
    const files = await saveNow(save);
    const seconds = clock();
    if (seconds > budgetSeconds + LATE_SECONDS) return;
    const since = damagedSince ?? seconds;
    damagedSince = undefined;
    if (isLastSnapshot(capture, files)) {
      sealed ??= await describeMilestones(files, save.rules);
      return;
    }
    const due = seconds - (state.saves?.snapshots.at(-1)?.seconds ?? 0) >= INTERVAL_SECONDS;
    const digest = digestOfSave(files);
    if (!last && !due && digest === state.lastSeen) return;
    const milestones = await describeMilestones(files, save.rules);
    if (milestones === null) damagedSince = since;
    if (!last && milestones === null && seconds - since < DAMAGED_SECONDS) return;
    state.seconds = Math.max(state.seconds, Math.min(seconds, budgetSeconds));
    state.lastSeen = digest;
    if (last || due || milestones !== sealed) addSnapshot(capture, 'interval', files);
    sealed = milestones;
    checkpoint(capture);
  };
}
