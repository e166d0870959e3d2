import type { Policy } from '../grade/sheet.js';
import type { Cell } from '../model/cell.js';
import { breaksSeal } from '../model/problems.js';
import { aliasesOf, aliasOf, rulesOf } from '../model/rubric.js';
import { wasRecordedUnder } from '../rubric/secrets.js';
import { checkSubjects } from '../sign/sealed-files.js';
import { listedName, type Trust } from '../sign/trust.js';
import type { PlannedRun } from './plan.js';
import { SUBMISSION_SEAL } from './read-run.js';

const NOT_ADMITTED =
  'Only its public games were checked: the run was neither recorded under this rubric nor signed by a listed recorder.';

async function isVouchedFor({ run, files, submitted }: PlannedRun, trust: Trust): Promise<boolean> {
  const listed = run.signers.filter(({ publicKey }) => listedName(trust, publicKey, 'recorder') !== null);
  // A run that holds nothing out may have been published, and a stranger could send it back with one game spoiled.
  if (listed.some(({ sealed }) => sealed === 'run')) return listed.length === run.signers.length || !!run.heldOut;
  if (listed.length === 0 || run.problems.some(breaksSeal)) return false;
  // Anyone can copy a submission's seal onto other files.
  return (await checkSubjects(files, submitted ?? [], SUBMISSION_SEAL)).length === 0;
}

/**
 * To score a stranger's episode of a held-out game would tell them that they had guessed it. So under a trust file,
 * every episode of theirs that is not of a public game is set aside alike, before any is checked.
 */
export async function setAsideGuesses(planned: PlannedRun, { trust }: Pick<Policy, 'trust'>): Promise<void> {
  const { run } = planned;
  const rubric = planned.rubric?.rubric;
  if (!trust || !rubric || !aliasesOf(rubric)) return;
  if (wasRecordedUnder(rubric, run) || (await isVouchedFor(planned, trust))) return;
  run.notes.push(NOT_ADMITTED);
  const isPublic = ({ game }: Cell) => rulesOf(rubric, game) !== undefined && aliasOf(rubric, game) === undefined;
  run.planned = run.planned.filter(isPublic);
  run.drawn &&= run.drawn.filter(isPublic);
  for (const episode of run.episodes.filter((each) => !isPublic(each))) {
    episode.fillsNoCell = true;
    if (episode.problems.length === 0) episode.problems.push({ code: 'not-checked', message: NOT_ADMITTED });
  }
}
