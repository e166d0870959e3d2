import { readRecord } from '../../formats/native/check/authenticate.js';
import type { NativeChecking } from '../../formats/native/check/native-checking.js';
import { EPISODE, EPISODE_SEAL } from '../../formats/native/layout.js';
import { ladderScore } from '../../grade/ladder.js';
import { EvidenceError, UnscoredError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type SavesTable, type Snapshot, validate } from '../../model/generated/saves-table.js';
import { conform } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { SaveRules } from '../../model/rubric.js';
import { climbSaves, type SaveHistory, type SaveState } from '../../saves/ladder.js';
import { type SnapshotReader, snapshotReader } from '../../saves/read.js';
import { readSeal } from '../../sign/sealed-files.js';

/** Gives the starting snapshot. `file` is where the table was read. @throws EvidenceError */
function checkTable(files: Files, folder: string, { snapshots }: SavesTable, file: string): Snapshot | undefined {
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

/** A finished attempt has its table in its record, and one that was left open in its last checkpoint. */
function startOfAttempt(files: Files, folder: string): Snapshot | undefined {
  const finished = files.sizes.has(folder + EPISODE);
  const file = folder + (finished ? EPISODE : EPISODE_SEAL);
  const table = finished
    ? readRecord(files, folder).saves
    : readSeal(files, file, ['episode', 'progress']).predicate.state?.saves;
  return table ? checkTable(files, folder, conform(table, validate, file), file) : undefined;
}

async function firstStartOf({ files, episode, record }: NativeChecking, read: SnapshotReader) {
  for (const { number } of record.attempts) {
    const folder = `${episode.folder}attempts/${number}/`;
    const start = startOfAttempt(files, folder);
    if (start) return read(start, folder);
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

async function readHistory(checking: NativeChecking, rules: SaveRules): Promise<SaveHistory> {
  const { files, record } = checking;
  const { folder } = checking.episode;
  const table = record.saves;
  const start = table && checkTable(files, folder, table, folder + EPISODE);
  if (!table || !start) {
    const message =
      'The rubric grades this game from its save, and none was sealed. Capture it again with --saves and --supersede.';
    throw new UnscoredError('evidence-missing', message);
  }
  const interrupted = record.interruptions.length > 0 || table.snapshots.some(({ kind }) => kind === 'resume');
  const read = snapshotReader(files, rules, { interrupted });
  const states: SaveHistory['states'] = [await read(start, folder)];
  for (const snapshot of table.snapshots.slice(1)) states.push(await read(snapshot, folder));
  checkLookedFor(table, rules, states);
  return { states, firstStart: await firstStartOf(checking, read), interruptions: record.interruptions };
}

/**
 * Grades an episode from the snapshots of its save.
 * @throws UnscoredError when they are absent or damaged, and EvidenceError when their table cannot be true.
 */
export async function gradeSaves(checking: NativeChecking, rules: SaveRules): Promise<void> {
  const { findings } = checking;
  const { ladder, problems, seconds } = climbSaves(rules, await readHistory(checking, rules));
  for (const problem of problems) findings.problems.push(problem);
  if (seconds > 0) findings.gameSeconds = seconds;
  findings.ladder = ladder;
  findings.score = ladderScore(ladder);
  findings.checks.push('saves');
}
