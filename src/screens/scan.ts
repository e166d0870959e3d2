import type { Files } from '../model/files.js';
import type { Region } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { milliseconds, type VideoTable } from '../video/chunks.js';
import { openPathCache } from '../video/path-cache.js';
import { type Stretch, sampleStretch } from '../video/sample.js';
import { openTimeline, type TimedChunk, type Timeline } from '../video/timeline.js';
import { findPicture } from './bars.js';
import { differs, type Glance, glances, isBlank } from './glance.js';
import { type Looking, lookFor } from './look.js';
import { openReader } from './ocr.js';
import { type DiscardedCandidate, enter, type Ledger, type ScanResult } from './results.js';
import { knowScreens, place, SURE } from './screens.js';
import { surroundingsOf } from './surroundings.js';
import { follow, goesOn, isCandidate, noteLook, notePlay, noteShown, type Watch } from './watch.js';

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

interface Scanning extends Looking {
  watches: Watch[];
  ledger: Ledger;
  /** Milliseconds of play after which a screen counts again. */
  playNeeded: number;
}

const DEFAULT_PLAY_SECONDS = 1;
/** A sample stands for no more play than this, so that a gap is never play. */
const SAMPLE = 500;
/** A recording of more milliseconds than this nearly always has something to read. */
const LONG = 60_000;

/**
 * Finds a rubric's screens in a recording. `plain` decodes every frame in full, which is slower and no surer.
 * @throws EvidenceError for a damaged recording, and UnscoredError when ffmpeg is absent.
 */
export async function scanRecording(
  recording: Recording,
  rules: VideoRules,
  screenshots: Screenshots,
  options: { plain?: boolean } = {},
): Promise<Scan> {
  const { files, folder, table, breaks } = recording;
  const movie = await openTimeline(files, folder, table);
  const stretches = stretchesOf(movie, breaks.map(milliseconds), milliseconds(rules.budgetSeconds));
  const counted = stretches.flatMap((stretch) => stretch.movie);
  const [loans, reader] = [openPathCache(files), openReader()];
  const ledger: Ledger = { results: [], discarded: [], current: new Map() };
  const pictures = new Map<string, Promise<Region | undefined>>();
  const pictureOf = (chunk: TimedChunk) => {
    const picture = pictures.get(chunk.coding) ?? findPicture(loans, counted, chunk);
    pictures.set(chunk.coding, picture);
    return picture;
  };
  let blank = true;
  try {
    // Each of these would leave a core idle if it waited for its turn.
    if ((stretches.at(-1)?.end ?? 0) > LONG) reader.prepare();
    const [known] = await Promise.all([knowScreens(rules, screenshots), counted[0] && pictureOf(counted[0])]);
    const watches = known.screens.map((screen) => ({ screen, lookalikes: [] }));
    // Samples may miss either end of the play.
    const playNeeded = milliseconds(rules.playSeconds ?? DEFAULT_PLAY_SECONDS) - SAMPLE / 2;
    const scanning: Scanning = { known, loans, reader, watches, ledger, playNeeded };
    const viewOf = async (chunk: TimedChunk) => glances(known.screens, chunk, await pictureOf(chunk));
    for (const stretch of stretches) {
      let previous = stretch.start;
      for await (const [time, glance] of sampleStretch(stretch, { ...options, loans, viewOf })) {
        blank &&= isBlank(glance.overview);
        await findScreens(scanning, stretch, time, glance);
        countPlay(scanning, glance, Math.min(SAMPLE, time - previous));
        previous = time;
      }
      await breakOff(scanning, stretch);
    }
  } finally {
    await Promise.allSettled(pictures.values());
    await Promise.all([reader.close(), loans.close()]);
  }
  const inOrder = <T extends { seconds: number }>(found: T[]) => found.toSorted((a, b) => a.seconds - b.seconds);
  const { results, discarded } = ledger;
  return {
    results: inOrder(results),
    discarded: inOrder(discarded),
    blank: blank && ledger.current.size + results.length === 0,
  };
}

function stretchesOf(movie: Timeline, breaks: number[], budget: number): Stretch[] {
  const broken = new Set(breaks);
  const firsts = movie.flatMap(({ start }, n) => (start < budget && (n === 0 || broken.has(start)) ? [n] : []));
  return firsts.map((first, n) => {
    const chunks = movie.slice(first, firsts[n + 1]).filter(({ start }) => start < budget);
    return { movie: chunks, start: chunks[0]?.start ?? 0, end: Math.min(budget, chunks.at(-1)?.end ?? 0) };
  });
}

async function findScreens(
  scanning: Scanning,
  stretch: Stretch,
  time: number,
  { matches, overview }: Glance,
): Promise<void> {
  const { watches } = scanning;
  for (const [n, watch] of watches.entries())
    if (!goesOn(watch, matches[n])) await endAppearance(scanning, stretch, watch);
  const due = watches.filter((watch, n) => isCandidate(matches[n]) && follow(watch, time, matches[n], overview));
  if (due.length > 0) await lookClosely(scanning, stretch, time);
}

/** Play before a break and play after it do not add up, and a screen that was up may be brought back. */
async function breakOff(scanning: Scanning, stretch: Stretch): Promise<void> {
  for (const watch of scanning.watches) {
    const { appearance, screen } = watch;
    await endAppearance(scanning, stretch, watch);
    if (!watch.shown) continue;
    watch.shown.played = 0;
    if (screen.repeats && appearance && !appearance.dismissed) watch.leftUp = appearance.overview;
  }
}

/** An appearance that is still in question gets a last look, at its last sample. */
async function endAppearance(scanning: Scanning, stretch: Stretch, watch: Watch): Promise<void> {
  const { appearance } = watch;
  if (appearance?.open && appearance.looked !== appearance.time) await lookClosely(scanning, stretch, appearance.time);
  watch.appearance = undefined;
}

/** Looks at every screen that is a candidate in the sample, together, since they may contradict one another. */
async function lookClosely(scanning: Scanning, stretch: Stretch, time: number): Promise<void> {
  const candidates = scanning.watches.flatMap((watch) =>
    watch.appearance?.time === time ? [{ watch, appearance: watch.appearance }] : [],
  );
  const headers = scanning.known.screens.map(({ region }) => region);
  const regions = candidates.flatMap(({ watch, appearance }) =>
    [...headers, ...watch.screen.lines].map((region) => place(region, appearance.match.placement)),
  );
  const around = await surroundingsOf(scanning.loans, stretch, time, regions);
  const looks = [];
  for (const { watch, appearance } of candidates) {
    looks.push({ watch, appearance, look: await lookFor(scanning, around, watch.screen, appearance.match.placement) });
  }
  const confirmed = looks.flatMap(({ watch, look }) => (look.verdict === 'agrees' ? [watch.screen] : []));
  for (const { watch, appearance, look } of looks) {
    const broughtBack = watch.leftUp !== undefined && !differs(watch.leftUp, appearance.overview, []);
    const occasion = { first: appearance.looked < 0, alreadyUp: look.time === stretch.start, broughtBack, confirmed };
    const open = await enter(scanning.ledger, watch.screen, look, occasion);
    const dismissed = look.verdict === 'differs';
    // Words that are this like the header could turn into it without the likeness rising.
    const close = dismissed && confirmed.length === 0 && appearance.match.likeness >= SURE;
    noteLook(watch, { open: open || close, dismissed });
    if (scanning.ledger.current.has(watch.screen)) noteShown(watch);
  }
  if (confirmed.length > 0) for (const watch of scanning.watches) watch.leftUp = undefined;
}

function countPlay({ watches, ledger, playNeeded }: Scanning, { overview }: Glance, lasting: number): void {
  const up = watches.filter(
    ({ screen, appearance }) => appearance && !appearance.dismissed && ledger.current.has(screen),
  );
  for (const watch of up) noteShown(watch);
  const waiting = watches.filter(({ shown }) => shown);
  if (up.length > 0 || waiting.length === 0 || isBlank(overview)) return;
  for (const watch of waiting) {
    notePlay(watch, overview, lasting, playNeeded);
    if (!watch.shown) ledger.current.delete(watch.screen);
  }
}
