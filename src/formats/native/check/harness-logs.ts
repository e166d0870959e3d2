import { measureActivity } from '../../../grade/activity.js';
import { startTally } from '../../../grade/usage/tally.js';
import { EvidenceError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import { AUDIT_POINTERS } from '../../../model/hints.js';
import { LIMITS } from '../../../model/limits.js';
import type { Problem } from '../../../model/problems.js';
import { isCaptured } from '../../../model/rubric.js';
import type { Checklist } from '../../checklist.js';
import type { EpisodeContext } from '../../format.js';
import { type EpisodeSeal, firstBytes } from '../episode-seal.js';
import { type JsonLog, type LogEntry, readLog } from '../json-lines.js';
import { INPUT_EVENTS, REQUESTS } from '../layout.js';
import type { SealedEpisode } from './context.js';

/**
 * Reads a log that a harness wrote. It has no part in the score, so its bad lines are passed over and disclosed in a
 * note. `each` may throw an EvidenceError to end the reading. `whole` is false if it ended early.
 */
async function* readLeniently<Log extends JsonLog>(
  files: Files,
  source: { folder: string; log: Log; length?: number },
  each: (entry: LogEntry<Log>) => void,
): Checklist<{ badLines: number; whole: boolean }> {
  const { folder, log, length = Number.POSITIVE_INFINITY } = source;
  const file = folder + log;
  let badLines = 0;
  let firstFault: string | undefined;
  let ending: EvidenceError | undefined;
  function fault(error: EvidenceError): void {
    firstFault ??= error.describe();
    if (++badLines >= LIMITS.badLines) throw new EvidenceError('too-large', `${file} has too many bad lines.`);
  }
  try {
    await readLog(log, firstBytes(files.stream(file), length), file, { entry: each, fault });
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    ending = error;
  }
  if (firstFault)
    yield { notes: [`${firstFault} ${badLines === 1 ? 'That line is' : `${badLines} bad lines are`} not counted.`] };
  if (ending) yield { notes: [`${ending.describe()} The rest of it is not counted.`] };
  return { badLines, whole: !ending };
}

/**
 * Totals every request log under an episode's seal: its own, as far as it is sealed, and those of its superseded
 * attempts. The seal's files must have been checked.
 */
export async function* totalRequests({ files, episode }: EpisodeContext, seal: EpisodeSeal): Checklist {
  const attempts = new Set([...seal.subjects.keys()].flatMap((name) => /^attempts\/\d+\//.exec(name) ?? []));
  const logged = [...[...attempts].sort(), ''].filter((attempt) => seal.subjects.has(attempt + REQUESTS));
  if (logged.length === 0) return;
  const { usage, add } = startTally();
  usage.incompleteLedgers = attempts.size + 1 - logged.length;
  for (const attempt of logged) {
    const growing = attempt === '' && seal.kind === 'progress';
    const length = growing ? seal.predicate.logs?.[REQUESTS] : undefined;
    const source = { folder: episode.folder + attempt, log: REQUESTS, length } as const;
    const { requests, incompleteLedgers } = usage;
    const { badLines, whole } = yield* readLeniently(files, source, add);
    usage.badLines += badLines;
    // An empty log is what a harness that failed to log leaves, and must not pass for a cost of exactly nothing.
    const isIncomplete =
      growing || !whole || usage.requests === requests || usage.incompleteLedgers > incompleteLedgers;
    usage.incompleteLedgers = incompleteLedgers + Number(isIncomplete);
  }
  yield { usage };
}

/** An import with no recording has only the log itself to tell the time played. */
function secondsPlayed({ record }: SealedEpisode, times: readonly number[]): number {
  const recorded = record.video?.chunks.reduce((sum, { seconds }) => sum + seconds, 0);
  const live = record.origin !== 'imported' && record.wallSeconds;
  return recorded || live || (times.at(-1) ?? 0) - (times[0] ?? 0);
}

/** Finds how busy the agent of a capture was, where its inputs were logged, and looks in them for cheat codes. */
export async function* checkInputEvents(context: SealedEpisode): Checklist {
  const { files, episode, record, rules } = context;
  const { folder } = episode;
  const file = folder + INPUT_EVENTS;
  const codes = (isCaptured(rules) && rules.cheatCodes) || [];
  const unread = (why: string): Problem => ({
    code: 'cheat-sign',
    message: `${why}, so a cheat code may be hidden.`,
    file,
  });
  if (!files.sizes.has(file)) {
    if (codes.length === 0 || record.ended.how === 'setup-failed') return;
    if (record.hosted) return yield { problems: [unread('The trial has no log of its inputs')] };
    return yield { notes: [`${episode.id} has no log of its inputs, so no cheat code could be looked for.`] };
  }
  const watch = codes.length > 0 ? (await import('../../../grade/cheat-codes.js')).watchForCodes(codes) : undefined;
  const times: number[] = [];
  const problems: Problem[] = [];
  const { whole, badLines } = yield* readLeniently(files, { folder, log: INPUT_EVENTS }, ({ seconds, action }) => {
    if (times.push(seconds) > LIMITS.inputs) {
      throw new EvidenceError('too-large', `${file} has more than ${LIMITS.inputs} inputs.`);
    }
    for (const { sign, text } of watch?.(action) ?? []) {
      const message = `The inputs may have typed "${text}", a sign of cheating: ${sign.replace(/\.$/, '')}.`;
      // A harness's log may be on any clock.
      problems.push({
        code: 'cheat-sign',
        message,
        file,
        ...(record.hosted && { seconds }),
        hint: AUDIT_POINTERS.lookAndSettle,
      });
    }
  });
  if (watch && (!whole || badLines > 0)) problems.push(unread(`Not all of ${file} can be read`));
  times.sort((a, b) => a - b);
  // A part of the inputs over all of the time would be a wrong rate.
  yield { problems, ...(whole && { activity: measureActivity(times, secondsPlayed(context, times)) }) };
}
