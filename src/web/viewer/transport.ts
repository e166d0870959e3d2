import { type Axis, type PositionSpan, playSpeed } from '../../model/position.js';
import type { DrawnFrame, FrameSource } from './sources.js';

export interface Playhead {
  position: number;
  isPlaying: boolean;
  speed: number;
  /** Each track's frame, or why it has none. It follows `position` as quickly as the frames come. */
  shown: { position: number; frames: (DrawnFrame | string)[] } | null;
}

export type Transport = ReturnType<typeof makeTransport>;

/** Moves through an episode, and fetches its frames. It knows nothing of the page. */
export function makeTransport(axis: Axis, sources: readonly FrameSource[], start: number) {
  const listeners = new Set<(playhead: Playhead) => void>();
  let playhead: Playhead = { position: start, isPlaying: false, speed: 1, shown: null };
  let direction = 0;
  /** Stands for the playing or the stepping that is under way, which stops when this changes. */
  let errand = {};
  let drawing: Promise<void> | undefined;
  let stepping = Promise.resolve();

  function update(change: Partial<Playhead>): void {
    playhead = { ...playhead, ...change };
    for (const listener of listeners) listener(playhead);
  }

  /** Frames come one at a time. Positions that were passed meanwhile are never fetched. */
  async function draw(): Promise<void> {
    do {
      const { position } = playhead;
      update({ shown: { position, frames: await Promise.all(sources.map((source) => source(position, direction))) } });
    } while (playhead.shown?.position !== playhead.position);
    drawing = undefined;
  }

  function move(to: number, way: number, isPlaying = false): Promise<void> {
    direction = way;
    update({ position: Math.max(0, Math.min(axis.last, Math.round(to))), isPlaying });
    drawing ??= draw();
    return drawing;
  }

  /** Stops playing, and shows a position. */
  function go(to: number, way = 0): void {
    errand = {};
    move(to, way);
  }

  function frameOnScreen(): DrawnFrame | undefined {
    const frame = playhead.shown?.frames[0];
    return typeof frame === 'object' && playhead.position < frame.until ? frame : undefined;
  }

  /** A recording's frames are not evenly spaced, so the one on screen says where the next is. */
  async function stepRecording(way: number, own: object): Promise<void> {
    await drawing;
    if (errand !== own) return;
    const from = frameOnScreen();
    await move(from ? (way > 0 ? from.until : from.at - 1) : playhead.position + way * axis.step, way);
    const reached = frameOnScreen();
    if (way < 0 && reached && errand === own) await move(reached.at, way);
  }

  /** One frame on, or with -1 back. Steps that come faster than frames wait their turn. */
  function step(way: number): void {
    if (axis.unit === 'tick') {
      go(playhead.position + way, way);
      return;
    }
    if (playhead.isPlaying) go(playhead.position);
    const own = errand;
    stepping = stepping.then(() => stepRecording(way, own));
  }

  /** Plays the spans in turn, from `from` if any lies past it, or else from their start. */
  async function play(spans: readonly PositionSpan[], from = playhead.position): Promise<void> {
    const own = {};
    errand = own;
    const end = spans.at(-1)?.[1] ?? 0;
    let reached = from < end ? from : 0;
    for (let then = performance.now(); errand === own; ) {
      const span = spans.find(([, to]) => reached < to);
      if (!span) return go(end);
      reached = Math.max(reached, span[0]);
      await move(reached, 1, true);
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      // A wait for the server holds the picture, and does not skip what comes next.
      reached += (Math.min(now - then, 100) / 1000) * playSpeed(axis) * playhead.speed;
      then = now;
    }
  }

  go(start);
  return {
    now: () => playhead,
    /** Gives the function that stops the listening. */
    listen(listener: (playhead: Playhead) => void): () => void {
      listeners.add(listener);
      listener(playhead);
      return () => listeners.delete(listener);
    },
    setSpeed: (speed: number) => update({ speed }),
    go,
    step,
    play,
  };
}
