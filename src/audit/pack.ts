import { hash } from 'node:crypto';
import type { Frame } from '../model/engine.js';
import { type Axis, inSpans, type PositionSpan, playSpeed, positionsIn } from '../model/position.js';
import { encodeJpeg, encodePng } from '../system/image.js';
import type { PackedFrame } from '../web/viewer/view.js';
import type { Track, TrackFrame } from './timeline.js';

/** What a page should hold. */
export interface PackPlan {
  axis: Axis;
  tracks: Track[];
  /** Positions around which every frame is kept exactly. */
  centres: number[];
  /** Groups of single frames that the page shows, the most needed first. */
  stills: number[][];
  /** Spans that are kept well enough to play, and not exactly. */
  clips: PositionSpan[];
  /** The room for all the pictures, in base64. */
  bytes: number;
}

export interface Packed {
  pictures: string[];
  /** For each track, in order of time. */
  frames: PackedFrame[][];
  /** Where every frame is held. */
  whole: PositionSpan[];
}

/** The most pixels that are read to be kept exactly, which bounds the time taken. */
const EXACT_PIXELS = 120_000_000;
const SAMPLES = 100;
const MOST_STILLS = 60;
/** Clips have this many frames a second, or fewer where they would have more than so many in all. */
const CLIP_RATE = 15;
const CLIP_FRAMES = 480;
/** The widths at which a frame is tried, until it fits its share. */
const SAMPLE_WIDTHS = [960, 640, 400, 240];
/** What a frame costs beside its picture. */
const PLACE_BYTES = 32;

/** An encoded frame. Frames with the same pixels share a `key`. */
interface EncodedFrame extends Pick<TrackFrame, 'at' | 'until'> {
  track: number;
  key: string;
  base64: string;
  exact: boolean;
}

/** The frames taken so far, and the room that is left. */
function openFrameStore({ tracks, bytes }: PackPlan) {
  const pictures = new Map<string, string>();
  const byTrack = tracks.map(() => new Map<number, EncodedFrame>());
  let left = bytes;
  const addedBytes = (frames: EncodedFrame[]) =>
    [...new Map(frames.map(({ key, base64 }) => [key, pictures.has(key) ? 0 : base64.length])).values()].reduce(
      (sum, size) => sum + size,
      frames.length * PLACE_BYTES,
    );
  return {
    room: () => left,
    has: (track: number, at: number) => byTrack[track]?.has(at) === true,
    /** Takes all the frames if they cost no more than `most`, or none. Says which. */
    add(frames: EncodedFrame[], most: number): boolean {
      const cost = addedBytes(frames);
      if (cost > Math.min(most, left)) return false;
      left -= cost;
      for (const frame of frames) {
        pictures.set(frame.key, frame.base64);
        byTrack[frame.track]?.set(frame.at, frame);
      }
      return true;
    },
    close(): Omit<Packed, 'whole'> {
      const places = new Map([...pictures.keys()].map((key, place) => [key, place]));
      const pack = ({ at, until, key, exact }: EncodedFrame): PackedFrame => [at, until, places.get(key) ?? 0, exact];
      const inOrder = byTrack.map((each) => [...each.values()].map(pack).sort((a, b) => a[0] - b[0]));
      return { pictures: [...pictures.values()], frames: inOrder };
    },
  };
}
type FrameStore = ReturnType<typeof openFrameStore>;

const pixelKey = ({ width, rgb }: Frame) => `${width} ${hash('sha256', rgb)}`;

/** Widens a window around `centre` for as long as it fits its share. Null where not even one frame does. */
async function keepExact(
  plan: PackPlan,
  store: FrameStore,
  centre: number,
  share: number,
): Promise<PositionSpan | null> {
  const { axis, tracks, centres } = plan;
  const floor = store.room() - share;
  const known = new Map<string, string>();
  let pixels = 0;
  async function read(spans: PositionSpan[]): Promise<EncodedFrame[]> {
    const frames: EncodedFrame[] = [];
    for (const [track, source] of tracks.entries()) {
      for (const span of spans) {
        await source.read(positionsIn(span), async (picture) => {
          const key = pixelKey(picture);
          const base64 = known.get(key) ?? (await encodePng(picture)).toString('base64');
          known.set(key, base64);
          pixels += picture.width * picture.height;
          frames.push({ track, at: picture.at, until: picture.until, key, base64, exact: true });
        });
      }
    }
    return frames;
  }

  if (!store.add(await read([[centre, centre]]), plan.bytes / 2)) return null;
  let from = centre;
  let to = centre;
  for (let round = 0; round < 5 && (from > 0 || to < axis.last); round++) {
    const held = (to - from) / axis.step + 1;
    const byRoom = (store.room() - floor) / ((floor + share - store.room() || 1) / held);
    const byTime = (EXACT_PIXELS / centres.length - pixels) / (pixels / held || 1);
    // The frames so far may be unlike the rest, so the window grows by steps, and leaves some room.
    const more = Math.min(byRoom * 0.85, byTime, held * 60) * axis.step;
    const earlier = Math.floor(Math.min(from, Math.max(more / 2, more - (axis.last - to))));
    const later = Math.floor(Math.min(axis.last - to, more - earlier));
    if (more < axis.step) break;
    const sides: PositionSpan[] = [
      [from - earlier, from - 1],
      [to + 1, to + later],
    ];
    if (!store.add(await read(sides), store.room() - floor)) break;
    [from, to] = [from - earlier, to + later];
  }
  return [from, to];
}

/** A frame in no more than `allowance`, exactly if it can be. Past the smallest width it is larger. */
async function shrink(picture: TrackFrame, track: number, lossy: boolean, allowance: number): Promise<EncodedFrame> {
  const place = { track, at: picture.at, until: picture.until };
  let base64 = lossy ? '' : (await encodePng(picture)).toString('base64');
  if (!lossy && base64.length <= allowance) return { ...place, key: pixelKey(picture), base64, exact: true };
  for (const width of SAMPLE_WIDTHS) {
    base64 = (await encodeJpeg(picture, width)).toString('base64');
    if (base64.length <= allowance) break;
  }
  return { ...place, key: hash('sha256', base64), base64, exact: false };
}

/** Adds frames within `bytes` in all. */
async function keepSamples(
  { tracks }: PackPlan,
  store: FrameStore,
  positions: number[],
  bytes: number,
  slack = 0,
): Promise<void> {
  const allowance = bytes / positions.length / tracks.length - PLACE_BYTES;
  for (const [track, source] of tracks.entries()) {
    const keep = async (picture: TrackFrame) => {
      if (store.has(track, picture.at)) return;
      store.add([await shrink(picture, track, source.lossy, allowance)], store.room());
    };
    await source.read(positions, keep, slack);
  }
}

function clipPositions({ axis, clips }: PackPlan): number[] {
  const length = clips.reduce((sum, [from, to]) => sum + to - from, 0);
  const every = Math.max(axis.step, playSpeed(axis) / CLIP_RATE, length / CLIP_FRAMES);
  return clips.flatMap((span) => positionsIn(span, every));
}

/** Chooses and encodes the frames for a page: all of them if they fit, or else those near the trouble and samples. */
export async function packFrames(plan: PackPlan): Promise<Packed> {
  const { axis, centres, bytes } = plan;
  const store = openFrameStore(plan);
  const whole: PositionSpan[] = [];
  const exactShare = (bytes * (plan.stills.length > 0 ? 0.4 : 0.7)) / centres.length;
  for (const centre of centres) {
    const span = inSpans(whole, centre) ? null : await keepExact(plan, store, centre, exactShare);
    if (span) whole.push(span);
  }
  if (whole.some(([from, to]) => from === 0 && to === axis.last)) return { ...store.close(), whole };

  const stills = [...new Set([...centres, ...plan.stills.slice(0, MOST_STILLS).flat()])].sort((a, b) => a - b);
  await keepSamples(plan, store, stills, store.room() / (plan.clips.length > 0 ? 3 : 2));
  if (plan.clips.length > 0) await keepSamples(plan, store, clipPositions(plan), store.room() * 0.8);
  const every = Math.ceil(Math.max(axis.step, axis.last / SAMPLES));
  await keepSamples(plan, store, positionsIn([0, axis.last], every), store.room(), every / 2);
  return { ...store.close(), whole };
}
