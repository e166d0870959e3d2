import { ladderScore } from '../grade/ladder.js';
import { clockTime, type Payment, payLadder } from '../grade/screen-ladder.js';
import { EvidenceError, UnscoredError } from '../model/errors.js';
import type { VideoFindings } from '../model/generated/video-findings.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import type { Problem } from '../model/problems.js';
import type { VideoRules } from '../model/rubric.js';
import { chunkName, milliseconds, movieDigest, movieSeconds, type VideoTable } from '../video/chunks.js';
import { CAUSES, type ScanResult } from '../video/ledger.js';
import { frameAfter, type Movie, openMovie } from '../video/movie.js';
import { type Scan, scanRecording } from '../video/scan.js';
import type { NativeChecking } from './native-checking.js';
import { sightingsOf } from './sightings.js';

/** Seconds with no frame that the sheet discloses. Between the chunks of a live capture they are also a break. */
const GAP = 2;
/** How far, in seconds, an interruption may lie from the end or the start of a chunk. */
const INTERRUPTION_SLACK = 1;

/**
 * Checks the chunks, their order, their times and the movie's hash. No frame is decoded.
 * @throws EvidenceError, or UnscoredError when ffmpeg is absent.
 */
export async function checkRecording(checking: NativeChecking): Promise<void> {
  const { files, episode, record, findings } = checking;
  const table = record.video;
  if (!table) return;
  checkTable(table, episode.folder);
  await checkFiles(checking, table);
  if (movieDigest(table.chunks) !== table.movie) {
    throw damaged(
      "The movie's hash is not that of its chunks: one was added, removed, moved or given another time.",
      episode.folder,
    );
  }
  const [first] = await openMovie(files, episode.folder, table);
  if (first && (first.width !== table.width || first.height !== table.height)) {
    const sizes = `${first.width}x${first.height}, and the chunk table says ${table.width}x${table.height}`;
    throw new EvidenceError('video-damaged', `${first.file} is ${sizes}.`, { file: first.file });
  }
  findings.checks.push('chunks');
}

function damaged(message: string, folder: string): EvidenceError {
  return new EvidenceError('video-damaged', message, { file: `${folder}episode.json` });
}

function checkTable({ chunks }: VideoTable, folder: string): void {
  if (
    chunks.length > LIMITS.videoChunks ||
    chunks.some(({ start, seconds }) => start + seconds > LIMITS.videoSeconds)
  ) {
    const message = `A recording may have ${LIMITS.videoChunks} chunks and last ${LIMITS.videoSeconds} seconds at most.`;
    throw new EvidenceError('too-large', message, { file: `${folder}episode.json` });
  }
  let end = 0;
  chunks.forEach((chunk, n) => {
    if (!chunk.file.startsWith(chunkName(n).replace(/\w+$/, ''))) {
      throw damaged(`${chunk.file} is in place ${n} of the chunk table: a chunk is missing or out of order.`, folder);
    }
    const start = milliseconds(chunk.start) / 1000;
    if (n === 0 ? start !== 0 : start < end) {
      throw damaged(`${chunk.file} starts at ${start} seconds, and the chunks before it end at ${end}.`, folder);
    }
    end = movieSeconds([chunk]);
  });
}

async function checkFiles({ files, episode: { folder } }: NativeChecking, { chunks }: VideoTable): Promise<void> {
  for (const chunk of chunks) {
    const file = folder + chunk.file;
    const size = files.sizes.get(file);
    if (size === undefined)
      throw new EvidenceError('file-missing', `${file} is in the chunk table, and is gone.`, { file });
    if (size > LIMITS.chunkBytes) {
      throw new EvidenceError('too-large', `${file} is larger than ${describeBytes(LIMITS.chunkBytes)}.`, { file });
    }
    if ((await files.digest(file)) !== chunk.digest) {
      throw new EvidenceError(
        'video-damaged',
        `${file} is not the chunk that the table lists: it was changed or moved.`,
        { file },
      );
    }
  }
  const listed = new Set(chunks.map(({ file }) => folder + file));
  const file = [...files.sizes.keys()].find((name) => name.startsWith(`${folder}video/`) && !listed.has(name));
  if (file) throw new EvidenceError('video-damaged', `${file} is not in the chunk table.`, { file });
}

/** The starts of the chunks before which the recording stopped, whether or not the episode lists an interruption. */
function breaksOf({ record, episode }: NativeChecking, { chunks }: VideoTable): number[] {
  const ends = chunks.map((chunk) => movieSeconds([chunk]));
  const unlisted = chunks.filter(({ start }, n) => record.origin === 'live' && start - (ends[n - 1] ?? 0) > GAP);
  const listed = record.interruptions.flatMap(({ seconds }) => {
    if (seconds === undefined) return [];
    const outside = ({ start }: { start: number }, n: number) =>
      Math.max((ends[n - 1] ?? 0) - seconds, seconds - start, 0);
    const distances = [...chunks, { start: Number.POSITIVE_INFINITY }].map(outside);
    const nearest = distances.reduce((a, b) => Math.min(a, b));
    if (nearest > INTERRUPTION_SLACK) {
      throw damaged(
        `The episode lists an interruption at ${seconds} seconds, in the middle of a chunk.`,
        episode.folder,
      );
    }
    return chunks[distances.indexOf(nearest)] ?? [];
  });
  return [...unlisted, ...listed].map(({ start }) => start);
}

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

  // A doubtful win matters only while its screen has a rung left to pay.
  const unpaid = rules.ladder.filter((_, n) => payment.ladder[n]?.status !== 'earned').map(({ screen }) => screen);
  const doubts = discarded.filter(
    ({ doubt, cause, screen }) => doubt && (cause === 'both-ways' || unpaid.includes(screen)),
  );
  for (const [n, { seconds, screen, cause, thumbnail }] of doubts.entries()) {
    if (cause === 'both-ways' && doubts[n - 1]?.cause === cause && doubts[n - 1]?.seconds === seconds) continue;
    const code =
      cause === 'both-ways' ? 'screen-ambiguous' : cause === 'already-up' ? 'progress-in-gap' : 'win-unconfirmed';
    findings.problems.push(forReview(code, seconds, `the screen "${screen}" may be showing. ${CAUSES[cause]}`));
    if (thumbnail) keep(thumbnail, `doubt-${n + 1}`);
  }
  for (const { result, rung } of payment.unread.filter(({ rung }) => unpaid.includes(rung.screen))) {
    const cause = `there is a win, but the line that would say "${rung.reads?.text}" cannot be read.`;
    findings.problems.push(forReview('win-unconfirmed', result.seconds, cause));
  }

  const seconds = movieSeconds(table.chunks);
  const gaps = gapsOf(await openMovie(files, episode.folder, table));
  findings.video = { seconds, results, ...(gaps.length > 0 ? { gaps } : {}) };
  findings.gameSeconds = Math.min(seconds, rules.budgetSeconds);
  findings.ladder = payment.ladder;
  findings.sightings = sightingsOf(payment, discarded);
  findings.score = ladderScore(payment.ladder);
  findings.checks.push('screens');
}

function forReview(code: Problem['code'], seconds: number, cause: string): Problem {
  const advice = 'Look at it with "tickproof audit", and settle it with "tickproof review".';
  return { code, message: `At ${clockTime(seconds)} ${cause} ${advice}`, seconds };
}

function gapsOf(movie: Movie): NonNullable<VideoFindings['gaps']> {
  const gaps = [];
  for (let time = 0, next = frameAfter(movie, 0); Number.isFinite(next); time = next, next = frameAfter(movie, time)) {
    if (next - time > GAP * 1000) gaps.push({ from: time / 1000, to: next / 1000 });
  }
  return gaps;
}
