import type { NativeChecking } from '../../formats/native/check/native-checking.js';
import { breaksOf, GAP } from '../../formats/native/check/video-chunks.js';
import { ladderScore } from '../../grade/ladder.js';
import { UnscoredError } from '../../model/errors.js';
import type { VideoFindings } from '../../model/generated/video-findings.js';
import type { Problem } from '../../model/problems.js';
import type { VideoRules } from '../../model/rubric.js';
import { clockTime } from '../../model/wording.js';
import { type Payment, payLadder } from '../../screens/ladder.js';
import { CAUSES, type DiscardedCandidate, type ScanResult } from '../../screens/ledger.js';
import { type Scan, scanRecording } from '../../screens/scan.js';
import { movieSeconds, type VideoTable } from '../../video/chunks.js';
import { frameAfter, type Movie, openMovie } from '../../video/movie.js';
import { sightingsOf } from './sightings.js';

export { checkRecording } from '../../formats/native/check/video-chunks.js';

const REVIEW_CODES: Partial<Record<DiscardedCandidate['cause'], Problem['code']>> = {
  'both-ways': 'screen-ambiguous',
  'already-up': 'progress-in-gap',
  'brought-back': 'progress-in-gap',
};

function tableOf({ record }: NativeChecking): VideoTable {
  if (record.video?.chunks.length) return record.video;
  throw new UnscoredError(
    'evidence-missing',
    'The rubric grades this game from a recording, and none was made. Capture it again with --supersede.',
  );
}

/**
 * The whole scan of an episode: each result with its confirming frames, each discarded candidate, and what paid.
 * @throws as `gradeVideo` does, but not for a blank recording.
 */
export async function scanEpisode(
  checking: NativeChecking,
  rules: VideoRules,
): Promise<Scan & { payment: Payment<ScanResult> }> {
  const { files, episode, screenshots } = checking;
  const table = tableOf(checking);
  const recording = { files, folder: episode.folder, table, breaks: breaksOf(checking, table) };
  const scan = await scanRecording(recording, rules, screenshots);
  return { ...scan, payment: payLadder(rules.ladder, scan.results) };
}

/**
 * Grades a recording that has passed `checkRecording`.
 * @throws UnscoredError when it is absent or blank or ffmpeg is, and EvidenceError when its frames do not decode.
 */
export async function gradeVideo(checking: NativeChecking, rules: VideoRules): Promise<void> {
  const { files, episode, findings } = checking;
  const table = tableOf(checking);
  const { payment, discarded, blank } = await scanEpisode(checking, rules);
  if (blank) {
    throw new UnscoredError(
      'video-blank',
      'The recording is blank throughout. Check that the game was on the display that was captured.',
    );
  }
  const keep = (picture: Buffer, name: string) => {
    const path = `thumbnails/${episode.id}/${name}.jpg`;
    findings.pictures ??= {};
    findings.pictures[path] = picture.toString('base64');
    return path;
  };
  const results = payment.results.map(({ result: { seconds, screen, result, frames, lines, thumbnail }, rung }, n) => ({
    seconds,
    screen,
    result,
    frames: frames.map((frame) => frame.seconds),
    reading: frames[0]?.regions[0]?.reading || null,
    ...(lines.length > 0 ? { lines: lines.map(({ raw }) => raw) } : {}),
    rung,
    thumbnail: keep(thumbnail, `${n + 1}-${result}`),
  }));

  const open = doubtsOf(rules, payment, discarded);
  const advice = 'Look at it with "tickproof audit", and settle it with "tickproof review".';
  for (const { code, seconds, cause } of open) {
    findings.problems.push({ code, message: `At ${clockTime(seconds)} ${cause} ${advice}`, seconds });
  }
  const doubts = open.flatMap(({ seconds, thumbnail }, n) =>
    thumbnail ? [{ seconds, thumbnail: keep(thumbnail, `doubt-${n + 1}`) }] : [],
  );

  const seconds = movieSeconds(table.chunks);
  const gaps = gapsOf(await openMovie(files, episode.folder, table));
  findings.video = { seconds, results, ...(doubts.length > 0 ? { doubts } : {}), ...(gaps.length > 0 ? { gaps } : {}) };
  findings.gameSeconds = Math.min(seconds, rules.budgetSeconds);
  findings.ladder = payment.ladder;
  findings.sightings = sightingsOf(payment, discarded);
  findings.score = ladderScore(payment.ladder);
  findings.checks.push('screens');
}

/** What only a reviewer can settle, in order of time. */
function doubtsOf(rules: VideoRules, { ladder, unread }: Payment<ScanResult>, discarded: DiscardedCandidate[]) {
  // One more win matters if its screen has a rung to pay, or if paying sooner would let in a win that came too early.
  const unpaid = rules.ladder.filter((_, n) => ladder[n]?.status !== 'earned');
  const tooEarly = ladder.some(({ status, detail }) => status !== 'earned' && detail);
  const matters = (screen: string) => (tooEarly ? rules.ladder : unpaid).some((rung) => rung.screen === screen);

  const screens = discarded
    .filter(({ doubt, cause, screen }) => doubt && (cause === 'both-ways' || matters(screen)))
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
      cause: `there is a win, but the line that would say "${rung.reads?.text}" cannot be read.`,
    }));
  return [...screens, ...lines].sort((a, b) => a.seconds - b.seconds);
}

function gapsOf(movie: Movie): NonNullable<VideoFindings['gaps']> {
  const gaps = [];
  for (let time = 0, next = frameAfter(movie, 0); Number.isFinite(next); time = next, next = frameAfter(movie, time)) {
    if (next - time > GAP * 1000) gaps.push({ from: time / 1000, to: next / 1000 });
  }
  return gaps;
}
