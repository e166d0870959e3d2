import { splitIntoRuns } from '../model/collections.js';
import type { Files } from '../model/files.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { milliseconds, type VideoTable } from '../video/chunks.js';
import { openPathCache } from '../video/path-cache.js';
import { type Sampling, type Stretch, sampleStretch } from '../video/sampling.js';
import { openTimeline, type TimedChunk, type Timeline } from '../video/timeline.js';
import { measureLayout } from './find/bars.js';
import type { FrameLayout } from './find/match.js';
import { prepareScreens } from './known.js';
import { openOcr } from './read/ocr.js';
import type { ReadingContext } from './read/reader.js';
import { type DiscardedCandidate, type Finding, isResult, type ScanResult } from './results.js';
import { type Candidate, confirmCandidates } from './scan/confirm.js';
import { isBlank, type Sample, sampleView } from './scan/sample.js';
import { endStretch, followSample } from './scan/track.js';

export interface Recording {
  files: Files;
  /** The episode's folder, ending in a slash. */
  folder: string;
  table: VideoTable;
  /** The times, in seconds, of chunks that do not follow on from the one before. */
  breaks: readonly number[];
}

/** What a recording shows within its budget, in order of time. */
export interface Scan {
  results: ScanResult[];
  discarded: DiscardedCandidate[];
  /** No sampled frame had a picture in it. */
  blank: boolean;
}

const DEFAULT_PLAY_SECONDS = 1;
/** A sample stands for no more play than this, so that a gap is never play. */
const SAMPLE_MS = 500;
/** A longer recording nearly always has something to read. */
const LONG_RECORDING_MS = 60_000;

/**
 * Finds a rubric's screens in a recording. `plain` decodes every frame in full, to test the quick ways against.
 * @throws EvidenceError for a damaged recording, and UnscoredError when ffmpeg is absent.
 */
export async function scanRecording(
  { files, folder, table, breaks }: Recording,
  rules: VideoRules,
  screenshots: Screenshots,
  { plain = false } = {},
): Promise<Scan> {
  const timeline = await openTimeline(files, folder, table);
  const stretches = splitAtBreaks(timeline, breaks.map(milliseconds), milliseconds(rules.budgetSeconds));
  const chunks = stretches.flatMap((stretch) => stretch.timeline);
  const paths = openPathCache(files);
  const ocr = openOcr();
  const layouts = new Map<string, Promise<FrameLayout>>();
  const layoutOf = (chunk: TimedChunk) => {
    const layout = layouts.get(chunk.coding) ?? measureLayout(paths, chunks, chunk);
    layouts.set(chunk.coding, layout);
    return layout;
  };
  try {
    // The OCR worker, the screens and the first layout are made ready together, so that no core is idle.
    if ((stretches.at(-1)?.endMs ?? 0) > LONG_RECORDING_MS) ocr.prepare();
    const [screens] = await Promise.all([prepareScreens(rules, screenshots), chunks[0] && layoutOf(chunks[0])]);
    const viewOf = async (chunk: TimedChunk) => sampleView(screens, await layoutOf(chunk));
    // Samples may miss either end of the play.
    const playNeededMs = milliseconds(rules.playSeconds ?? DEFAULT_PLAY_SECONDS) - SAMPLE_MS / 2;
    return await scanStretches(
      stretches,
      { paths, viewOf, plain },
      { ocr, screens, ladder: rules.ladder },
      playNeededMs,
    );
  } finally {
    await Promise.allSettled(layouts.values());
    await Promise.all([ocr.close(), paths.close()]);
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
  sampling: Sampling<Sample>,
  context: ReadingContext,
  playNeededMs: number,
): Promise<Scan> {
  const tracks = context.screens.map((screen) => ({ screen, lookalikes: [] }));
  const findings = new Set<Finding>();
  let hasPicture = false;
  for (const stretch of stretches) {
    const confirm = (sampleMs: number, candidates: Candidate[]) =>
      confirmCandidates(sampling.paths, context, stretch, sampleMs, candidates);
    const follower = { tracks, findings, playNeededMs, stretchStartMs: stretch.startMs, confirm };
    let previousMs = stretch.startMs;
    for await (const [timeMs, sample] of sampleStretch(stretch, sampling)) {
      hasPicture ||= !isBlank(sample.overview);
      await followSample(follower, timeMs, Math.min(SAMPLE_MS, timeMs - previousMs), sample);
      previousMs = timeMs;
    }
    await endStretch(follower);
  }
  const inOrder = [...findings].sort((a, b) => a.seconds - b.seconds);
  return {
    results: inOrder.filter(isResult),
    discarded: inOrder.filter((finding) => 'cause' in finding),
    blank: !hasPicture && !inOrder.some((finding) => isResult(finding) || finding.doubt),
  };
}
