import { ladderScore } from '../../grade/ladder.js';
import { EvidenceError, UnscoredError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { SavesTable, Snapshot } from '../../model/generated/saves-table.js';
import { SHEET_HINTS } from '../../model/hints.js';
import { LIMITS } from '../../model/limits.js';
import type { SaveRules } from '../../model/rubric.js';
import { climbSaves, type SaveHistory, type SaveState } from '../../saves/ladder.js';
import { type SnapshotReader, snapshotReader } from '../../saves/read.js';
import type { AttemptPlace, CapturedEpisode, LadderFindings } from '../kind.js';

/** Gives the starting snapshot. @throws EvidenceError */
function checkTable(
  files: Files,
  { folder, tablesFile: file }: AttemptPlace,
  { snapshots }: SavesTable,
): Snapshot | undefined {
  for (const [n, { kind, seconds, files: held }] of snapshots.entries()) {
    if ((kind === 'start') !== (n === 0) || seconds < (snapshots[n - 1]?.seconds ?? 0)) {
      const message = `The snapshots in ${file} are out of order: one start comes first, and time only goes on.`;
      throw new EvidenceError('inconsistent', message, { file });
    }
    const paths = Object.keys(held);
    if (paths.length > LIMITS.saveFiles || paths.some((path) => path.length > LIMITS.savePath)) {
      const message = `A snapshot may have ${LIMITS.saveFiles} files, with paths of ${LIMITS.savePath} characters, at most.`;
      throw new EvidenceError('too-large', message, { file });
    }
    const gone = Object.values(held).find((name) => !files.sizes.has(folder + name));
    if (gone !== undefined) {
      throw new EvidenceError('file-missing', `${folder + gone} is listed in ${file}, and is gone.`, { file });
    }
  }
  return snapshots[0];
}

async function readFirstStart({ files, earlierAttempts }: CapturedEpisode, read: SnapshotReader) {
  for (const attempt of earlierAttempts()) {
    const start = attempt.saves && checkTable(files, attempt, attempt.saves);
    if (start) return read(start, attempt.folder);
  }
  return undefined;
}

/** Under a later rubric, a file that the recorder never looked for must not be taken for one that was not there. */
function checkLookedFor({ globs: sought }: SavesTable, rules: SaveRules, states: readonly SaveState[]): void {
  if (!sought) return;
  const found = new Set(states.flatMap(({ kinds }) => kinds));
  const unsought = Object.entries(rules.files)
    .flatMap(([kind, { globs }]) => (found.has(kind) ? [] : globs))
    .filter((glob) => !sought.includes(glob));
  if (unsought.length === 0) return;
  const message = `The rubric reads ${unsought.sort().join(', ')}, and the capture was made under one that did not, so no such file was sealed.`;
  throw new UnscoredError('evidence-missing', message);
}

async function readHistory(episode: CapturedEpisode, rules: SaveRules): Promise<SaveHistory> {
  const { files, folder, saves: table, interruptions } = episode;
  const start = table && checkTable(files, episode, table);
  if (!table || !start) {
    const message = 'The rubric grades this game from its save, and none was sealed.';
    throw new UnscoredError('evidence-missing', message, { hint: SHEET_HINTS.noSave });
  }
  const interrupted = interruptions.length > 0 || table.snapshots.some(({ kind }) => kind === 'resume');
  const read = snapshotReader(files, rules, { interrupted });
  const states: SaveHistory['states'] = [await read(start, folder)];
  for (const snapshot of table.snapshots.slice(1)) states.push(await read(snapshot, folder));
  checkLookedFor(table, rules, states);
  return { states, firstStart: await readFirstStart(episode, read), interruptions };
}

export async function gradeSaves(episode: CapturedEpisode, rules: SaveRules): Promise<LadderFindings> {
  const { ladder, problems, seconds } = climbSaves(rules, await readHistory(episode, rules));
  return { ...(seconds > 0 && { gameSeconds: seconds }), ladder, score: ladderScore(ladder), problems };
}
