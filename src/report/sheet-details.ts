import type { DisclosedReview, Rung, Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { clockTime, rounded } from '../model/wording.js';
import type { Tone } from '../web/ui/tones.js';
import { type Block, list, section, table } from './document/blocks.js';
import { signerText } from './sheet-facts.js';

const EFFECTS: Record<DisclosedReview['effect'], string> = {
  applied: 'Applied.',
  replaced: 'Replaced by a later review.',
  disputed: 'Not applied: another review disagrees.',
  unlisted: 'Not counted: the trust file does not list the reviewer.',
  'not-applicable': 'Not applied: it is for another rubric, or there is nothing for it to settle.',
};

const RUNG_TONES: Record<Rung['status'], Tone> = {
  earned: 'good',
  'had-at-start': 'muted',
  blocked: 'warn',
  missing: 'muted',
};

function reviewLines({ id, reviews = [], automatic }: SheetEpisode): string[] {
  const { verdict, score = null, doubts } = automatic ?? {};
  const before = `${verdict}${score === null ? '' : ` with ${rounded(score)}`}${doubts ? ` [${doubts.join(', ')}]` : ''}`;
  return reviews.map(({ reviewer, decision, rung, corrects, reason, attachments, effect }) => {
    const named = `${corrects ? 'corrected' : 'named'} the highest rung earned: ${rung ?? 'none'}`;
    const decided = decision === 'reject' ? 'rejected it' : named;
    const attached = attachments.length > 0 ? ` Attached: ${attachments.map(({ name }) => name).join(', ')}.` : '';
    return `${id}: the automatic verdict was ${before}, and ${signerText(reviewer)} ${decided}. ${EFFECTS[effect]} Reason: "${reason}"${attached}`;
  });
}

const PAUSES = {
  'model-unreachable': 'when the agent said that its model could not be reached',
  'machine-fault': "when the recorder's machine failed the agent",
};

function disclosureLines({ id, ended, interruptions = [], attempts = [], video }: SheetEpisode): string[] {
  const isFault =
    ended && !['game-over', 'budget', 'finished', 'setup-failed', 'agent-never-started'].includes(ended.how);
  const lines = [
    ...(isFault ? [`ended by ${ended.how}${ended.cause ? `: ${ended.cause}` : '.'}`] : []),
    ...(ended?.how === 'game-over' && ended.cause ? [`ran to its end. ${ended.cause}`] : []),
    ...interruptions.map(({ tick, seconds, cause, resumedAt }) => {
      const at = tick !== undefined ? ` at tick ${tick}` : seconds === undefined ? '' : ` at ${clockTime(seconds)}`;
      return `interrupted${at}${cause ? `, ${PAUSES[cause]}` : ''}, and resumed at ${resumedAt}.`;
    }),
    ...attempts.map(({ number, reason }) => `attempt ${number} was superseded. Reason: "${reason}"`),
    ...(video?.gaps ?? []).map(
      ({ from, to }) => `the recording has no frame from ${clockTime(from)} to ${clockTime(to)}.`,
    ),
  ];
  return lines.map((line) => `${id}: ${line}`);
}

/** What every form of a sheet must disclose. */
export function disclosures({ episodes, gaps }: Sheet): Block[] {
  const gapTable = table(gaps, [
    { name: 'Public game', of: (gap) => gap.public },
    { name: 'Held-out game', of: (gap) => gap.heldOut },
    { name: 'Gap, out of 100', numeric: true, always: true, of: (gap) => gap.gap },
  ]);
  return [
    ...section('Reviews', list(episodes.flatMap(reviewLines))),
    ...section('Faults, interruptions and earlier attempts', list(episodes.flatMap(disclosureLines))),
    ...section('Public score less held-out score', gapTable),
  ];
}

/** Each ladder's rungs, and each result screen with its thumbnail. */
export function ladders({ episodes }: Sheet): Block[] {
  const blocksOf = ({ id, ladder = [], video }: SheetEpisode) => {
    const results = table(video?.results ?? [], [
      { name: 'Time', of: ({ seconds }) => clockTime(seconds) },
      { name: 'Screen', of: ({ screen, result }) => `${screen} (${result})` },
      { name: 'Reading', of: ({ reading, lines = [] }) => [reading, ...lines].filter(Boolean).join(' / ') || null },
      { name: 'Confirmed by', of: ({ confirmedBy }) => (confirmedBy === 'both' ? 'words and picture' : confirmedBy) },
      { name: 'Frames, in seconds', of: ({ frames }) => frames.map((at) => rounded(at)).join(', ') },
      { name: 'Paid', always: true, of: ({ rung }) => rung },
      { name: 'Picture', of: ({ screen, thumbnail }) => ({ text: screen, picture: thumbnail }) },
    ]);
    const doubts = table(video?.doubts ?? [], [
      { name: 'Time', of: ({ seconds }) => clockTime(seconds) },
      { name: 'In doubt', of: ({ thumbnail }) => ({ text: 'a doubtful screen', picture: thumbnail }) },
    ]);
    return section(id, [...rungTable(ladder), ...results, ...doubts], 3);
  };
  return section('Ladders', episodes.flatMap(blocksOf));
}

export function rungTable(ladder: readonly Rung[]): Block[] {
  return table(ladder, [
    { name: 'Rung', of: ({ name }) => name },
    { name: 'Points', numeric: true, of: ({ points }) => rounded(points) },
    { name: 'Status', of: ({ status }) => ({ text: status, tone: RUNG_TONES[status] }) },
    { name: 'Decided by', of: ({ detail }) => detail },
  ]);
}
