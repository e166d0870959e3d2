import type { Salvage } from '../formats/playback.js';
import {
  DEFAULT_TICKS_PER_SECOND,
  type Engine,
  type Frame,
  type ReplayRequest,
  type ReplayResult,
  type ReplayWants,
} from '../model/engine.js';
import { EvidenceError, UnscoredError, unlessProblem } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';
import type { Notes } from '../model/notes.js';
import { extend, type PositionSpan } from '../model/position.js';
import { digestFrame } from '../replay/frame-digest.js';
import { decodePng, isPng } from '../replay/plain-png.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import { tickedTrack } from './recorded-track.js';
import type { AuditTimeline, Track } from './timeline.js';

/** With these problems, a frame that differs says nothing against the evidence. */
const ENGINE_IN_DOUBT = ['engine-version', 'engine-unstable'];

interface Replayed {
  engine: Engine;
  /** As far as the engine takes it. */
  request: ReplayRequest;
  result: ReplayResult;
  draws: boolean;
}

function cutAt(request: ReplayRequest, ticks: number): ReplayRequest {
  return { ...request, ticks, inputs: request.inputs.filter(({ tick }) => tick < ticks) };
}

/** Replays the episode, or as much of it as comes before an input that the game refuses. */
async function play(engine: Engine, request: ReplayRequest, wants: ReplayWants, notes: Notes): Promise<Replayed> {
  let draws = false;
  const each = () => {
    draws = true;
  };
  try {
    const result = await engine.replay(request, { ...wants, frames: { from: 0, to: 0, each } });
    if (!draws) notes.add('Its engine draws nothing, so there are no replayed frames.');
    return { engine, request, result, draws };
  } catch (error) {
    if (error instanceof UnscoredError && error.problem.code === 'engine-failed') {
      // Drawing may need more than playing does, such as a module or a display.
      const result = await engine.replay(request, wants);
      notes.addFailure('Its engine replays it, but cannot draw it', error);
      return { engine, request, result, draws: false };
    }
    const refused = error instanceof EvidenceError ? error.problem.tick : undefined;
    if (refused === undefined || !request.inputs.some(({ tick }) => tick >= refused)) throw error;
    notes.add(`The replay stops at tick ${refused}, where the game refuses an input.`);
    return play(engine, cutAt(request, Math.min(refused, request.ticks)), wants, notes);
  }
}

function replayedTrack({ engine, request, result }: Replayed): Track {
  const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));
  return {
    name: 'replayed',
    lossy: false,
    async read(positions, each) {
      const ticks = new Set(positions.filter((tick) => tick <= result.ticks));
      const from = positions[0];
      const to = positions[ticks.size - 1];
      if (from === undefined || to === undefined) return;
      const every = [...ticks].reduce((common, tick) => divisor(common, tick - from), 0) || 1;
      const give = async (at: number, { width, height, rgb }: Frame) => {
        if (ticks.has(at)) await each({ width, height, rgb: Uint8Array.from(rgb), at, until: at + 1 });
      };
      // One tick more, as some engines have no frame at the tick where they are stopped.
      await engine.replay(cutAt(request, Math.min(request.ticks, to + 1)), { frames: { from, to, every, each: give } });
    },
  };
}

function picturedTrack(files: Files, names: readonly string[]): Track {
  async function decode(tick: number): Promise<Frame | undefined> {
    const file = names[tick];
    const png = file === undefined ? undefined : files.read(file, LIMITS.imageBytes);
    return png && isPng(png) ? decodePng(png) : undefined;
  }
  return {
    name: 'recorded',
    lossy: false,
    async read(positions, each) {
      for (const at of positions) {
        const frame = await unlessProblem(() => decode(at));
        if (frame) await each({ ...frame, at, until: at + 1 });
      }
    },
  };
}

/** The digest of each recorded picture. One that cannot be read has the empty string. */
async function digestPictures(track: Track, count: number): Promise<string[]> {
  const digests = Array.from({ length: count }, () => '');
  await track.read([...digests.keys()], (picture) => {
    digests[picture.at] = digestFrame('rgb', picture);
  });
  return digests;
}

function actionNamesIn({ details }: ReplayResult): string[] | undefined {
  const names = details && typeof details === 'object' && !Array.isArray(details) ? details.actions : undefined;
  return Array.isArray(names) ? names.map(String) : undefined;
}

/** The tick nearest to `tick` at which the replay shows this frame. */
function nearestShowing(replayed: readonly string[], digest: string, tick: number): number | null {
  const ticks = [replayed.lastIndexOf(digest, tick), replayed.indexOf(digest, tick)].filter((each) => each >= 0);
  return ticks.sort((a, b) => Math.abs(a - tick) - Math.abs(b - tick))[0] ?? null;
}

/** Compares every frame that both sides have. An empty digest stands for a frame that cannot be read. */
function compareDigests(
  recorded: readonly string[],
  replayed: readonly string[],
): Pick<AuditTimeline, 'compared' | 'divergence'> {
  const same: PositionSpan[] = [];
  const different: PositionSpan[] = [];
  for (const [tick, digest] of recorded.entries()) {
    if (digest && replayed[tick]) extend(digest === replayed[tick] ? same : different, tick);
  }
  const tick = different[0]?.[0];
  if (tick === undefined) return { compared: { same, different } };
  const first = recorded[tick] ?? '';
  return {
    compared: { same, different },
    divergence: {
      tick,
      frames: different.reduce((sum, [from, to]) => sum + to - from + 1, 0),
      recorded: first,
      replayed: replayed[tick] ?? '',
      sameAsReplayAt: nearestShowing(replayed, first, tick),
    },
  };
}

/** The replay that the logs claim, where a page can play it and check each frame against them for itself. */
function claimedReplay(engine: Engine, { request, claim, digests }: Salvage): Replayed | undefined {
  if (!request?.version || !claim || !digests || digests.kind !== engine.digestInPage) return undefined;
  const result = { version: request.version, ...claim, digests: digests.values };
  return { engine, request, result, draws: true };
}

/**
 * Plays an episode again, and sets the frames that it recorded beside those of the replay. `asClaimed` spares the
 * replay of one that a page can play, and is only for logs that are known to have been verified.
 */
export async function replayedTimeline(
  open: CheckedEpisode,
  salvage: Salvage,
  notes: Notes,
  asClaimed: boolean,
): Promise<AuditTimeline> {
  const { context, episode } = open;
  const { engine: name, request, pictures, recording, decisions = [] } = salvage;
  const pictured = pictures && picturedTrack(context.files, pictures);
  const recorded = pictured ? await digestPictures(pictured, pictures.length) : (salvage.digests?.values ?? []);
  const unread = recorded.filter((digest) => digest === '').length;
  if (unread > 0)
    notes.add(
      `${unread} of the ${recorded.length} recorded pictures cannot be read, from tick ${recorded.indexOf('')}.`,
    );

  const loss = 'It cannot be replayed here';
  const engine = name === undefined ? undefined : await notes.attempt(loss, () => context.engine(name));
  const kind = pictured ? 'rgb' : (salvage.digests?.kind ?? engine?.digestInPage);
  const claimed = asClaimed && engine ? claimedReplay(engine, salvage) : undefined;
  const played =
    claimed ??
    (engine && request && (await notes.attempt(loss, () => play(engine, request, { digests: kind }, notes))));
  const replayed = played?.result.digests ?? [];
  const comparable = !episode.problems.some(({ code }) => ENGINE_IN_DOUBT.includes(code));
  if (played && !comparable) notes.add('The engine here may not be the one that played it, so no frames are compared.');

  const rate = engine?.ticksPerSecond ?? DEFAULT_TICKS_PER_SECOND;
  const lastRecorded = recording?.table.chunks.reduce((sum, { frames }) => sum + frames, -1) ?? 0;
  const inputs = request?.inputs ?? [];
  const ends = [request?.ticks, played?.result.ticks, recorded.length - 1, inputs.at(-1)?.tick, lastRecorded];
  const last = Math.min(LIMITS.ticks, Math.max(0, ...ends.map((tick) => tick ?? 0)));
  const perSecond = salvage.ticksPerSecond || recording ? rate : null;
  const { outcome, ticks, score } = played?.result ?? {};
  return {
    axis: { unit: 'tick', last, step: 1, perSecond },
    tracks: [pictured ?? (recording && tickedTrack(recording, rate)), played?.draws && replayedTrack(played)].filter(
      (track) => !!track,
    ),
    inputs: inputs.map(({ tick, action }) => ({ at: tick, action })),
    decisions: decisions.map(({ tick, ...decision }) => ({ at: tick, ...decision })),
    actionNames: played && actionNamesIn(played.result),
    ...(outcome && ticks !== undefined && { replay: { outcome, ticks, score: score ?? null } }),
    ...(kind && { digests: { kind, recorded, replayed } }),
    ...(comparable && recorded.length > 0 && replayed.length > 0 && compareDigests(recorded, replayed)),
    ...(played?.engine.digestInPage && { inPage: { ...played.request, ticks: played.result.ticks } }),
  };
}
