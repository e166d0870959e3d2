import { EvidenceError } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import type { Checking } from '../../checker.js';
import { firstBytes } from '../episode-seal.js';
import { type JsonLog, type LogEntry, readLog } from '../json-lines.js';

/**
 * Reads a log that a harness wrote. It has no part in the score, so its bad lines are passed over and disclosed in a
 * note. `each` may throw an EvidenceError to end the reading. `whole` is false if it ended early.
 */
export async function readLeniently<Log extends JsonLog>(
  { files, findings }: Pick<Checking, 'files' | 'findings'>,
  source: { folder: string; log: Log; length?: number },
  each: (entry: LogEntry<Log>) => void,
): Promise<{ badLines: number; whole: boolean }> {
  const { folder, log, length = Number.POSITIVE_INFINITY } = source;
  const file = folder + log;
  const notes: string[] = [];
  let [badLines, whole, first] = [0, true, ''];
  function fault({ message }: EvidenceError): void {
    first ||= message;
    if (++badLines >= LIMITS.badLines) throw new EvidenceError('too-large', `${file} has too many bad lines.`);
  }
  try {
    await readLog(log, firstBytes(files.stream(file), length), file, { entry: each, fault });
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    whole = false;
    notes.push(`${error.message} The rest of it is not counted.`);
  }
  if (badLines > 0)
    notes.unshift(`${first} ${badLines === 1 ? 'That line is' : `${badLines} bad lines are`} not counted.`);
  if (notes.length > 0) findings.notes = [...(findings.notes ?? []), ...notes];
  return { badLines, whole };
}
