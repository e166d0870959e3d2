import { capturedKindOf } from '../../../evidence/table.js';
import { UnscoredError } from '../../../model/errors.js';
import { isCaptured } from '../../../model/rubric.js';
import { type Checklist, passed } from '../../checklist.js';
import { asCaptured } from '../captured.js';
import type { SealedEpisode } from './context.js';

export async function* checkChunks(context: SealedEpisode): Checklist {
  if (context.record.video) yield passed('chunks', await (await import('./video-chunks.js')).checkRecording(context));
}

/** Grades an episode from its recording or its saves, whichever the rubric asks for. */
export async function* gradeCapture(context: SealedEpisode): Checklist {
  const { files, episode, record, rules, screenshots } = context;
  if (rules === null) throw new UnscoredError('rules-differ', 'The rubric has no rules for this game.');
  if (!isCaptured(rules))
    throw new UnscoredError(
      'evidence-missing',
      'The rubric asks for a replay, and this episode has no inputs and frames.',
    );
  yield* checkChunks(context);
  const kind = capturedKindOf(rules);
  yield passed(kind.check, await kind.grade(asCaptured(files, episode, record), rules, screenshots));
}
