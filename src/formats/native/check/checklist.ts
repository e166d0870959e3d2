import { capturedKindOf } from '../../../evidence/table.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Found } from '../../../model/findings.js';
import type { EpisodeRecord } from '../../../model/generated/episode.js';
import { SHEET_HINTS } from '../../../model/hints.js';
import { isCaptured } from '../../../model/rubric.js';
import type { EpisodeEntry } from '../../../model/run.js';
import { sealedFiles } from '../../../sign/sealed-files.js';
import { type Checklist, passed } from '../../checklist.js';
import type { EpisodeContext } from '../../format.js';
import { asCaptured } from '../captured.js';
import { readRecord } from '../episode.js';
import type { EpisodeSeal } from '../episode-seal.js';
import { EPISODE } from '../layout.js';
import { checkSeal, expectedOf, type NativeExpected } from '../read.js';
import type { SealedEpisode } from './context.js';
import { checkInputEvents, totalRequests } from './harness-logs.js';
import { checkReplay } from './replay.js';
import { describeTrial } from './trial.js';

/** The record must be of this episode of this run, and own up to every attempt under the seal. */
function checkRecord(record: EpisodeRecord, episode: EpisodeEntry, run: string, seal: EpisodeSeal): void {
  const file = episode.folder + EPISODE;
  if (record.run !== run) throw new EvidenceError('wrong-run', `${file} belongs to another run.`, { file });
  if (record.game !== episode.game || record.seed !== episode.seed) {
    throw new EvidenceError('wrong-run', `${file} is of another game or seed than its folder.`, { file });
  }
  const kept = new Set([...seal.subjects.keys()].flatMap((name) => /^attempts\/(\d+)\//.exec(name)?.[1] ?? []));
  const areKept = record.attempts.every(({ number }, at) => number === at + 1 && kept.has(`${number}`));
  if (areKept && kept.size === record.attempts.length) return;
  const message = `${file} does not disclose exactly the attempts that its folder holds.`;
  throw new EvidenceError('inconsistent', message, { file });
}

function disclose({ origin, ended, wallSeconds, interruptions, attempts, earlierSeals }: EpisodeRecord): Found {
  return {
    origin,
    ended,
    ...(wallSeconds !== null && { wallSeconds }),
    ...(interruptions.length > 0 && { interruptions }),
    ...(attempts.length > 0 && { attempts }),
    ...(earlierSeals && { earlierSeals }),
  };
}

function checkStarted({ record: { ended }, run }: SealedEpisode): void {
  if (ended.how !== 'setup-failed' && ended.how !== 'agent-never-started') return;
  const what = ended.how === 'setup-failed' ? 'The game could not be set up' : 'The agent never started';
  // Only `capture` makes a run with no pace.
  const hint = ended.how === 'setup-failed' && run.pace === null ? SHEET_HINTS.setupFailed : SHEET_HINTS.neverStarted;
  const message = ended.cause ? `${what}: ${ended.cause.replace(/\.$/, '')}.` : `${what}.`;
  throw new UnscoredError('setup-failed', message, { hint });
}

/** Grades an episode from its recording or its saves, whichever the rubric asks for. */
async function* gradeCapture(context: SealedEpisode): Checklist {
  const { files, episode, record, rules, screenshots } = context;
  if (rules === null) throw new UnscoredError('rules-differ', 'The rubric has no rules for this game.');
  if (!isCaptured(rules))
    throw new UnscoredError(
      'evidence-missing',
      'The rubric asks for a replay, and this episode has no inputs and frames.',
    );
  yield* describeTrial(context, rules);
  if (record.video) yield passed('chunks', await (await import('./video-chunks.js')).checkRecording(context));
  const kind = capturedKindOf(rules);
  yield passed(kind.check, await kind.grade(asCaptured(files, episode, record), rules, screenshots));
}

export async function* checklist(context: EpisodeContext<NativeExpected | null>): Checklist {
  const { episode, rules } = context;
  const expected = expectedOf(episode);
  const { seal, problems } = await checkSeal(context.files, episode);
  if (problems.length > 0) return yield { problems };
  yield { evidence: seal.digest };
  // An episode costs what it costs, however the rest of its checks end.
  yield* totalRequests(context, seal);
  if (expected.seal === null || seal.kind === 'progress') {
    yield { attempts: seal.predicate.attempts };
    if (seal.kind === 'progress') yield { interruptions: seal.predicate.interruptions };
    throw new UnscoredError('still-open', 'This episode was started and not finished.', {
      hint: SHEET_HINTS.stillOpen,
    });
  }

  const files = sealedFiles(context.files, seal.covers, seal.file);
  const record = readRecord(files, episode.folder);
  const sealed = { ...context, files, record, run: expected };
  yield passed('seal', checkRecord(record, episode, expected.run, seal));
  yield disclose(record);
  if (!record.replay) yield* checkInputEvents(sealed);
  checkStarted(sealed);
  if (record.replay && !isCaptured(rules)) yield* checkReplay(sealed, record.replay, rules);
  else yield* gradeCapture(sealed);
}
