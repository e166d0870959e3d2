import { ladderScore } from '../../grade/ladder.js';
import { UnscoredError } from '../../model/errors.js';
import type { Sighting } from '../../model/generated/audit.js';
import { AUDIT_POINTERS, SHEET_HINTS } from '../../model/hints.js';
import type { Problem } from '../../model/problems.js';
import type { Screenshots, VideoRules } from '../../model/rubric.js';
import { clockTime } from '../../model/wording.js';
import { type Payment, payLadder } from '../../screens/ladder.js';
import { readerOf } from '../../screens/read/table.js';
import { CAUSES, type DiscardedCandidate, type NearestMiss, type ScanResult } from '../../screens/results.js';
import type { OpenFootage } from '../../screens/scan/footage.js';
import { type Scan, scanRecording } from '../../screens/scan.js';
import { recordingSeconds, type VideoTable } from '../../video/chunks.js';
import type { Flaw } from '../../video/sampling.js';
import { openTimeline } from '../../video/timeline.js';
import type { CapturedEpisode, LadderFindings } from '../kind.js';
import { findBreaks, findGaps, type Gap } from './gaps.js';

const REVIEW_CODES: Partial<Record<DiscardedCandidate['cause'], Problem['code']>> = {
  'both-ways': 'screen-ambiguous',
  'already-up': 'progress-in-gap',
  'brought-back': 'progress-in-gap',
};

/** A gap of more seconds than this is unlikely to be a picture that stood still. */
const JUMP = 30;

function tableOf({ video }: CapturedEpisode): VideoTable {
  if (video?.chunks.length) return video;
  const message = 'The rubric grades this game from a recording, and none was made.';
  throw new UnscoredError('evidence-missing', message, { hint: SHEET_HINTS.noRecording });
}

/** The whole scan of an episode: each result with its confirming frames, each discarded candidate, and what paid. */
export async function scanEpisode(
  episode: CapturedEpisode,
  rules: VideoRules,
  screenshots: Screenshots,
  openFootage?: OpenFootage,
): Promise<Scan & { payment: Payment<ScanResult> }> {
  const { files, folder, live, signal } = episode;
  const table = tableOf(episode);
  const recording = { files, folder, table, breaks: findBreaks(episode, table), live, signal };
  const scan = await scanRecording(recording, rules, screenshots, openFootage);
  return { ...scan, payment: payLadder(rules.ladder, scan.results) };
}

export async function gradeScreens(
  episode: CapturedEpisode,
  rules: VideoRules,
  screenshots: Screenshots,
  openFootage?: OpenFootage,
): Promise<LadderFindings> {
  const table = tableOf(episode);
  const { payment, discarded, nearestMiss, flawedFrom, blank } = await scanEpisode(
    episode,
    rules,
    screenshots,
    openFootage,
  );
  if (blank) {
    const hint = 'Check that the game was on the display that was captured.';
    throw new UnscoredError('video-blank', 'The recording is blank throughout.', { hint });
  }
  const pictures: Record<string, string> = {};
  const keep = (picture: Buffer, name: string) => {
    const path = `thumbnails/${episode.id}/${name}.jpg`;
    pictures[path] = picture.toString('base64');
    return path;
  };
  const results = payment.results.map(
    ({ result: { seconds, screen, result, frames, lines, confirmedBy, thumbnail }, rung }, n) => ({
      seconds,
      screen,
      result,
      frames: frames.map((frame) => frame.seconds),
      reading: frames[0]?.regions[0]?.reading || null,
      confirmedBy,
      ...(lines.length > 0 ? { lines: lines.map(({ raw }) => raw) } : {}),
      rung,
      thumbnail: keep(thumbnail, `${n + 1}-${result}`),
    }),
  );

  const timeline = await openTimeline(episode.files, episode.folder, table);
  const allGaps = findGaps(timeline);
  const open = [
    ...findDoubts(rules, payment, discarded),
    ...findJump(episode, rules, payment, allGaps),
    ...findFlaws(payment, flawedFrom),
  ];
  const hint = AUDIT_POINTERS.lookAndSettle;
  const doubts = open.flatMap(({ seconds, thumbnail }, n) =>
    thumbnail ? [{ seconds, thumbnail: keep(thumbnail, `doubt-${n + 1}`) }] : [],
  );

  const seconds = recordingSeconds(table.chunks);
  // A recorder that writes a frame only on change has lost nothing while a result stands still.
  const isHeldResult = ({ from }: Gap) => !episode.live && results.some(({ frames }) => frames.includes(from));
  const gaps = allGaps.filter((gap) => !isHeldResult(gap));
  const score = ladderScore(payment.ladder);
  return {
    video: { seconds, results, ...(doubts.length > 0 && { doubts }), ...(gaps.length > 0 && { gaps }) },
    gameSeconds: Math.min(seconds, rules.budgetSeconds),
    ladder: payment.ladder,
    score,
    problems: open.map(({ code, seconds, cause }) => ({
      code,
      message: `At ${clockTime(seconds)} ${cause}`,
      seconds,
      hint,
    })),
    sightings: listSightings(payment, discarded, score === 0 ? nearestMiss : undefined),
    pictures,
  };
}

/** What only a reviewer can settle, in order of time. */
function findDoubts(rules: VideoRules, { ladder, unread }: Payment<ScanResult>, discarded: DiscardedCandidate[]) {
  // One more win matters if its screen has a rung to pay, or if paying sooner would let in a win that came too early.
  const unpaid = rules.ladder.filter((_, n) => ladder[n]?.status !== 'earned');
  const tooEarly = ladder.some(({ status, detail }) => status !== 'earned' && detail);
  const matters = (screen: string) => (tooEarly ? rules.ladder : unpaid).some((rung) => rung.screen === screen);

  const screens = discarded
    .filter(({ doubt, cause, screen }) => doubt && (cause === 'both-ways' || matters(screen)))
    .filter(({ rung }) => rung === undefined || unpaid.some(({ name }) => name === rung))
    .filter(({ seconds, cause }, n, all) => seconds !== all[n - 1]?.seconds || cause !== all[n - 1]?.cause)
    .map(({ seconds, screen, cause, thumbnail }) => ({
      code: REVIEW_CODES[cause] ?? 'win-unconfirmed',
      seconds,
      thumbnail,
      cause: `the screen "${screen}" may be showing. ${CAUSES[cause]}`,
    }));
  const lines = unread
    .filter(({ rung }) => matters(rung.screen))
    .map(({ result: { seconds, thumbnail }, rung }) => ({
      code: 'win-unconfirmed' as const,
      seconds,
      thumbnail,
      cause: `there is a win, but the line that would say ${rung.reads && readerOf(rung.reads).describe(rung.reads)} cannot be read.`,
    }));
  return [...screens, ...lines].sort((a, b) => a.seconds - b.seconds);
}

/** A jump in the timestamps spends the budget, and so may leave out a win that was played within it. */
function findJump(
  episode: CapturedEpisode,
  { budgetSeconds }: VideoRules,
  { ladder }: Payment<ScanResult>,
  gaps: Gap[],
) {
  const table = tableOf(episode);
  if (recordingSeconds(table.chunks) <= budgetSeconds || ladder.every(({ status }) => status === 'earned')) return [];
  // The time for which a capture was interrupted did pass.
  const breaks = findBreaks(episode, table);
  const isJump = ({ from, to }: Gap) =>
    from < budgetSeconds &&
    to - from > Math.min(JUMP, budgetSeconds / 2) &&
    !breaks.some((start) => start > from && start <= to);
  return gaps
    .filter(isJump)
    .slice(0, 1)
    .map(({ from, to }) => ({
      code: 'progress-in-gap' as const,
      seconds: from,
      thumbnail: undefined,
      cause: `the recording's time jumps to ${clockTime(to)}. That spends the budget, and the frames past the budget were not graded.`,
    }));
}

const FLAWS: [Flaw, string][] = [
  ['damaged', 'or later, some frames of the recording are damaged. They may have shown a win.'],
  ['resized', "the recording's frames have changed their size. A win may have been missed from there on."],
];

/** A decoder makes up what it cannot decode, and a screen in a resized frame may be out of the search's reach. */
function findFlaws({ ladder }: Payment<ScanResult>, flawedFrom: Map<Flaw, number>) {
  if (ladder.every(({ status }) => status === 'earned')) return [];
  return FLAWS.flatMap(([flaw, cause]) => {
    const seconds = flawedFrom.get(flaw);
    return seconds === undefined ? [] : [{ code: 'win-unconfirmed' as const, seconds, thumbnail: undefined, cause }];
  });
}

function seen({ seconds, screen, frames }: NearestMiss) {
  return {
    seconds,
    screen,
    frames: frames.map(({ seconds, likeness, regions }) => ({
      seconds,
      likeness,
      regions: regions.map(({ region, ...read }) => ({ region: [...region], ...read })),
    })),
  };
}

/** A scan in plain JSON, so that an audit need not go through the recording a second time. */
function listSightings(
  payment: Payment<ScanResult>,
  discarded: readonly DiscardedCandidate[],
  miss?: NearestMiss,
): Sighting[] {
  const results = payment.results.map(({ result, rung }) => ({
    ...seen(result),
    kind: result.result,
    rung,
    cause: null,
  }));
  const others = discarded.map((each): Sighting => {
    return { ...seen(each), kind: each.doubt ? 'doubt' : 'discarded', rung: null, cause: CAUSES[each.cause] };
  });
  const cause = 'Nothing was earned, and no sample was more like a screen that pays than this one.';
  const nearest = miss ? [{ ...seen(miss), kind: 'nearest-miss' as const, rung: null, cause }] : [];
  return [...results, ...others, ...nearest].sort((a, b) => a.seconds - b.seconds);
}
