import type { AuditEnding, AuditReport } from '../model/generated/audit.js';
import type { Sheet } from '../model/generated/sheet.js';
import { exactTime, firstFew, rounded } from '../model/wording.js';
import { type Block, facts, section, table } from '../report/document/blocks.js';
import { shortDigest } from '../report/figures.js';
import { disclosures, ladders } from '../report/sheet-details.js';
import { VERDICT_TONES } from '../web/ui/tones.js';

/** A sheet mutes its unscored rows, of which it may have many. In an audit that verdict is the trouble. */
export const AUDIT_TONES = { ...VERDICT_TONES, unscored: 'warn' } as const;

export const NO_REVIEW =
  'No review can apply to it, since a review is bound to a rubric and to evidence that was checked.';

const endingText = ({ outcome, ticks, score }: AuditEnding) =>
  `"${outcome}" at tick ${ticks}${outcome === 'finished' && score !== null ? `, with a score of ${rounded(score)}` : ''}`;

/** A replay that ran out of sound inputs says nothing of how the episode ended. */
const stoppedShort = (claim: AuditEnding | null, replay: AuditEnding) =>
  replay.outcome === 'unfinished' && replay.ticks < (claim?.ticks ?? 0);

/** What setting the evidence against the replay came to. Null where they are not known to differ. */
export function divergenceText({ firstDivergentTick, divergence, claim, replay }: AuditReport): string | null {
  if (firstDivergentTick === null) return null;
  const claimed = claim && endingText(claim);
  const replayed = replay && !stoppedShort(claim, replay) && endingText(replay);
  const shifted = divergence?.sameAsReplayAt ?? null;
  const sentences = [
    `The evidence first differs from the replay at tick ${firstDivergentTick}.`,
    divergence && (divergence.frames === 1 ? 'One frame differs.' : `In all, ${divergence.frames} frames differ.`),
    shifted !== null && `The frame recorded at tick ${divergence?.tick} is the replay's at tick ${shifted}.`,
    claimed && replayed && claimed !== replayed && `It claims ${claimed}, and replays as ${replayed}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

export function factsBlock(report: AuditReport): Block {
  const { agent, pace, rubric, trust, source, verdict, episode, claim, replay } = report;
  return facts([
    ['Agent', agent],
    ['Pace', pace],
    ['Rubric', rubric && `${rubric.name}, version ${rubric.version} (${shortDigest(rubric.digest)})`],
    [
      'Evidence',
      [source, trust, episode.origin, episode.evidence && shortDigest(episode.evidence)].filter(Boolean).join(', '),
    ],
    ['Passed', episode.checks.join(', ') || 'no check'],
    ['Claim', claim && endingText(claim)],
    ['Replay', replay && (stoppedShort(claim, replay) ? `could go only to tick ${replay.ticks}` : endingText(replay))],
    ['Score', episode.score === null || verdict === 'rejected' ? null : rounded(episode.score)],
  ]);
}

const MOST_PATHS = 6;

/** The ladder with what decided each rung, the save's history, and what the sheet discloses of this episode. */
export function detailBlocks(sheet: Sheet, { episode, ladder, snapshots }: AuditReport): Block[] {
  const rungs = ladders({ ...sheet, episodes: [{ ...episode, ladder, video: undefined }] });
  const history = table(snapshots, [
    { name: 'Time', of: ({ seconds }) => exactTime(seconds * 1000) },
    { name: 'Snapshot', of: ({ kind }) => kind },
    { name: 'New, changed or gone', always: true, of: ({ changed }) => firstFew(changed, MOST_PATHS) || null },
  ]);
  return [
    ...section(
      'Ladder',
      rungs.filter(({ kind }) => kind === 'table'),
    ),
    ...section('Saves', history),
    ...disclosures({ ...sheet, episodes: [episode], gaps: [] }),
  ];
}
