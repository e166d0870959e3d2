import { isDeepStrictEqual } from 'node:util';
import type { EpisodeEnd, EpisodeWriter } from '../../formats/native/write/episode-writer.js';
import { digestOf, hexOf } from '../../model/digest.js';
import type { CaptureState } from '../../model/generated/capture-state.js';
import type { Ending } from '../../model/generated/episode.js';
import type { Snapshot } from '../../model/generated/saves-table.js';
import { digestJson } from '../../model/json-digest.js';
import type { CaptureResult } from './options.js';

/** An episode that is being captured, and what it holds so far. */
export interface OpenCapture {
  episode: EpisodeWriter;
  state: CaptureState;
}

/** A save's files by their path in it. */
export type Save = ReadonlyMap<string, Buffer>;

/** Where the capture ends up: `ended` is null while the episode is open. */
export interface CaptureEnd {
  state: CaptureState;
  ended: Ending['how'] | null;
  stoppedBy?: CaptureResult['stoppedBy'];
}

// A file is named by its digest, so one that did not change is stored once, whatever its path.
const storedName = (bytes: Buffer) => `saves/${hexOf(digestOf(bytes))}`;

const storedNames = (save: Save) => Object.fromEntries([...save].map(([path, bytes]) => [path, storedName(bytes)]));

export function isLastSnapshot({ state }: OpenCapture, save: Save): boolean {
  return isDeepStrictEqual(state.saves?.snapshots.at(-1)?.files, storedNames(save));
}

/** Adds the save as it is at `state.seconds`. */
export function addSnapshot({ episode, state }: OpenCapture, kind: Snapshot['kind'], save: Save): void {
  for (const bytes of save.values()) {
    const name = storedName(bytes);
    if (!episode.progress.files.has(name)) episode.put(name, bytes);
  }
  state.lastSeen = undefined;
  state.saves?.snapshots.push({ kind, seconds: state.seconds, files: storedNames(save) });
}

export const digestOfSave = (save: Save) => digestJson(storedNames(save));

/** Adds the save as it is before play starts or goes on. */
export function addFirstSnapshot(capture: OpenCapture, save: Save): void {
  const { state } = capture;
  // What the last look saw was reached in recorded play, and is not a change across the interruption.
  if (state.lastSeen === digestOfSave(save) && !isLastSnapshot(capture, save)) addSnapshot(capture, 'interval', save);
  addSnapshot(capture, state.saves?.snapshots.length ? 'resume' : 'start', save);
}

export function checkpoint({ episode, state }: OpenCapture): void {
  episode.checkpoint({ ...state });
}

/** What a finished episode lists. Its end is the last snapshot taken in play, whatever the save has become since. */
export function evidenceOf({ state }: OpenCapture): Omit<EpisodeEnd, 'origin' | 'ended'> {
  const { display, hosted, seconds, video, saves } = state;
  const last = saves?.snapshots.at(-1);
  const end = last && last.kind !== 'end' ? [{ ...last, kind: 'end' as const, seconds }] : [];
  return {
    wallSeconds: display === undefined && !hosted ? null : seconds,
    ...(hosted && { hosted }),
    ...(video && { video }),
    ...(saves && last && { saves: { ...saves, snapshots: [...saves.snapshots, ...end] } }),
  };
}

/** Seals the episode for good. */
export async function close(capture: OpenCapture, how: Ending['how']): Promise<CaptureEnd> {
  const evidence = evidenceOf(capture);
  const origin = evidence.wallSeconds === null ? 'imported' : 'live';
  await capture.episode.finish({ origin, ended: { how }, ...evidence });
  return { state: { ...capture.state, saves: evidence.saves }, ended: how };
}
