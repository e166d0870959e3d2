import { EvidenceError } from '../../model/errors.js';
import type { VideoFindings } from '../../model/generated/video-findings.js';
import { recordingSeconds, type VideoTable } from '../../video/chunks.js';
import { following, frameAfter, latest, type Timeline } from '../../video/timeline.js';
import type { CapturedEpisode } from '../kind.js';

/** Seconds with no frame that the sheet discloses. Between the chunks of a live capture they are also a break. */
const GAP = 2;
/** How far, in seconds, an interruption may lie from the end or the start of a chunk. */
const INTERRUPTION_SLACK = 1;

export type Gap = NonNullable<VideoFindings['gaps']>[number];

export function findGaps(movie: Timeline): Gap[] {
  const gaps = [];
  for (let time = 0, next = frameAfter(movie, 0); Number.isFinite(next); time = next, next = frameAfter(movie, time)) {
    if (next - time > GAP * 1000) gaps.push({ from: time / 1000, to: next / 1000 });
  }
  return gaps;
}

/**
 * The starts of the chunks before which the recording stopped, whether or not the episode lists an interruption.
 * @throws EvidenceError for one that it lists in the middle of a chunk.
 */
export function findBreaks(episode: CapturedEpisode, { chunks }: VideoTable): number[] {
  const starts = chunks.map(({ start }) => start);
  const ends = new Map(chunks.map((chunk) => [chunk.start, recordingSeconds([chunk])]));
  const afterGap = (start: number, n: number) => start - (ends.get(starts[n - 1] ?? -1) ?? 0) > GAP;
  const listed = episode.interruptions.flatMap(({ seconds }) => {
    if (seconds === undefined) return [];
    const start = latest(starts, seconds) ?? 0;
    const sinceStart = seconds - start;
    const toEnd = (ends.get(start) ?? 0) - seconds;
    if (Math.min(sinceStart, toEnd) > INTERRUPTION_SLACK) {
      const message = `The episode lists an interruption at ${seconds} seconds, in the middle of a chunk.`;
      throw new EvidenceError('video-damaged', message, { file: episode.tablesFile });
    }
    return sinceStart <= toEnd ? start : (following(starts, seconds) ?? []);
  });
  return [...(episode.live ? starts.filter(afterGap) : []), ...listed];
}
