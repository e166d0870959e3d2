import { splitIntoRuns } from '../model/collections.js';
import type { Files } from '../model/files.js';
import { place } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { milliseconds, type VideoTable } from '../video/chunks.js';
import type { Flaw, Stretch } from '../video/sampling.js';
import { chunkAt, openTimeline, type TimedChunk, type Timeline } from '../video/timeline.js';
import type { Match } from './find/match.js';
import { usualPlacements } from './find/usual-places.js';
import type { KnownScreen } from './known.js';
import { prepareScreens } from './prepare.js';
import { openOcr } from './read/ocr.js';
import { type DiscardedCandidate, type Finding, isResult, type NearestMiss, type ScanResult } from './results.js';
import { clipReader } from './scan/clip.js';
import type { Confirming } from './scan/confirm.js';
import { countSample, endCounting, openCounter } from './scan/counters.js';
import { type OpenFootage, openFootage } from './scan/footage.js';
import { confirmWithForesight, type Foreseen, foresee } from './scan/foresee.js';
import { isBlank } from './scan/sample.js';
import { endStretch, type Follower, followSample } from './scan/track.js';

export interface Recording {
  files: Files;
  /** The episode's folder, ending in a slash. */
  folder: string;
  table: VideoTable;
  /** The times, in seconds, of chunks that do not follow on from the one before. */
  breaks: readonly number[];
  /** Whether it was captured as it was played, at a steady frame rate. */
  live?: boolean;
  /** Ends the scan, which then throws its reason. */
  signal?: AbortSignal;
}

/** What a recording shows within its budget, in order of time. */
export interface Scan {
  results: ScanResult[];
  discarded: DiscardedCandidate[];
  nearestMiss?: NearestMiss;
  /** The first time, in seconds, from which frames have each flaw, so that a screen may have gone unseen. */
  flawedFrom: Map<Flaw, number>;
  /** No sampled frame had a picture in it. */
  blank: boolean;
}

const DEFAULT_PLAY_SECONDS = 1;
/** A sample stands for no more play than this, so that a gap is never play. */
const SAMPLE_MS = 500;
/** A longer recording nearly always has something to read. */
const LONG_RECORDING_MS = 60_000;

/**
 * Finds a rubric's screens in a recording.
 * @throws EvidenceError for a damaged recording, and UnscoredError when ffmpeg is absent.
 */
export async function scanRecording(
  { files, folder, table, breaks, live, signal }: Recording,
  rules: VideoRules,
  screenshots: Screenshots,
  open: OpenFootage = openFootage,
): Promise<Scan> {
  const timeline = await openTimeline(files, folder, table);
  const stretches = splitAtBreaks(timeline, breaks.map(milliseconds), milliseconds(rules.budgetSeconds));
  const chunks = stretches.flatMap((stretch) => stretch.timeline);
  const footage = open(files, chunks);
  const ocr = openOcr();
  try {
    // The OCR worker, the screens and the first layout are made ready together, so that no core is idle.
    const hasWords = Object.values(rules.screens).some(({ text }) => text !== undefined);
    if (hasWords && (stretches.at(-1)?.endMs ?? 0) > LONG_RECORDING_MS) ocr.prepare();
    const [screens] = await Promise.all([prepareScreens(rules, screenshots), chunks[0] && footage.layoutOf(chunks[0])]);
    // Samples may miss either end of the play.
    const playNeededMs = milliseconds(rules.playSeconds ?? DEFAULT_PLAY_SECONDS) - SAMPLE_MS / 2;
    const context = { footage, ocr, screens, ladder: rules.ladder, holdsFrames: !live };
    return await scanStretches(stretches, context, playNeededMs, signal);
  } finally {
    ocr.close();
    await footage.close();
  }
}

function splitAtBreaks(timeline: Timeline, breaksMs: number[], budgetMs: number): Stretch[] {
  const breaks = new Set(breaksMs);
  const chunks = timeline.filter(({ startMs }) => startMs < budgetMs);
  return splitIntoRuns(chunks, (_, next) => !breaks.has(next.startMs)).map((run) => ({
    timeline: run,
    startMs: run[0].startMs,
    endMs: Math.min(budgetMs, (run.at(-1) ?? run[0]).endMs),
  }));
}

async function scanStretches(
  stretches: Stretch[],
  context: Confirming,
  playNeededMs: number,
  signal?: AbortSignal,
): Promise<Scan> {
  const { footage, screens, ladder } = context;
  const tracks = screens.filter(({ result }) => result !== 'progress').map((screen) => ({ screen, lookalikes: [] }));
  const counters = screens.filter(({ result }) => result === 'progress').map((screen) => openCounter(screen, ladder));
  const findings = new Set<Finding>();
  let hasPicture = false;
  let nearestMiss: NearestMiss | undefined;
  const flawedFrom: Scan['flawedFrom'] = new Map();
  const onFlaw = (flaw: Flaw, fromMs: number) => {
    flawedFrom.set(flaw, Math.min(flawedFrom.get(flaw) ?? Number.POSITIVE_INFINITY, fromMs / 1000));
  };
  for (const stretch of stretches) {
    const layoutAt = (timeMs: number) => footage.layoutOf(chunkAt(stretch.timeline, timeMs) as TimedChunk);
    const clipAt = clipReader(footage, stretch);
    let foreseen: Foreseen = [];
    const confirm: Follower['confirm'] = async (sampleMs, found) =>
      confirmWithForesight({ ...context, clipAt, layout: await layoutAt(sampleMs), foreseen }, sampleMs, found);
    const follower = { tracks, findings, playNeededMs, stretchStartMs: stretch.startMs, confirm };
    const counting = { ...context, stretch, clipAt, findings };
    let previousMs = stretch.startMs;
    for await (const batch of footage.samples(stretch, screens, onFlaw)) {
      foreseen = foresee(batch, screens);
      for (const [timeMs, sample] of batch) {
        signal?.throwIfAborted();
        hasPicture ||= !isBlank(sample.overview);
        await followSample(follower, timeMs, Math.min(SAMPLE_MS, timeMs - previousMs), sample);
        for (const counter of counters) {
          const usual = usualPlacements(counter.screen, await layoutAt(timeMs));
          await countSample(counting, counter, timeMs, sample.matches.get(counter.screen) as Match, usual);
        }
        for (const [screen, match] of sample.matches) nearestMiss = nearer(nearestMiss, screen, match, timeMs);
        previousMs = timeMs;
      }
    }
    await endStretch(follower);
    for (const counter of counters) await endCounting(counting, counter);
  }
  const inOrder = [...findings].sort((a, b) => a.seconds - b.seconds);
  return {
    results: inOrder.filter(isResult),
    discarded: inOrder.filter((finding) => 'cause' in finding),
    nearestMiss,
    flawedFrom,
    blank: !hasPicture && !inOrder.some((finding) => isResult(finding) || finding.doubt),
  };
}

function nearer(miss: NearestMiss | undefined, screen: KnownScreen, { likeness, placement }: Match, timeMs: number) {
  if (screen.result === 'loss' || likeness <= (miss?.frames[0]?.likeness ?? -1)) return miss;
  const seconds = timeMs / 1000;
  const regions = [{ region: place(screen.region, placement), reading: null }];
  return { seconds, screen: screen.name, frames: [{ seconds, likeness, regions }] };
}
