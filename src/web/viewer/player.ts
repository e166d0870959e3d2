import { type PlacedInput, playSpeed } from '../../model/position.js';
import { byId } from './dom.js';
import { makeLog } from './log.js';
import { makePanes } from './panes.js';
import { makeScrubber, stripTrack } from './scrubber.js';
import { type DrawnFrame, openSource } from './sources.js';
import { showStills } from './stills.js';
import type { ViewerData } from './view.js';

export type Transport = ReturnType<typeof makeTransport>;

/** Shows the episode from `start`. `onMove` hears of each new position, and of whether it is playing. */
export function makeTransport(
  view: ViewerData,
  inputs: readonly PlacedInput[],
  start: number,
  speed: () => number,
  onMove: (position: number, playing: boolean) => void,
) {
  const { axis } = view;
  const root = byId('player', HTMLElement);
  const sources = view.tracks.map((track) => openSource(view, track, inputs));
  const showFrames = makePanes(byId('panes', HTMLElement), view);
  const showLog = makeLog(byId('log', HTMLElement), view, inputs);
  const scrubber = makeScrubber(byId('timeline', HTMLElement), view, go);
  let position = start;
  let direction = 0;
  let playing: object | undefined;
  let drawing: Promise<void> | undefined;
  let onScreen: DrawnFrame | string | undefined;

  /** Frames come one at a time. Positions that were passed meanwhile are never fetched. */
  async function draw(): Promise<void> {
    let drawn: number;
    do {
      drawn = position;
      const frames = await Promise.all(sources.map((source) => source(drawn, direction)));
      showFrames(frames, drawn);
      onScreen = frames[0];
      root.dataset.shown = `${drawn}`;
    } while (drawn !== position);
    drawing = undefined;
  }

  function move(to: number, way: number): Promise<void> {
    position = Math.max(0, Math.min(axis.last, Math.round(to)));
    direction = way;
    scrubber.show(position);
    showLog(position);
    onMove(position, playing !== undefined);
    drawing ??= draw();
    return drawing;
  }

  /** Stops playing, and shows a position. */
  function go(to: number, way = 0): void {
    playing = undefined;
    move(to, way);
  }

  /** One frame on, or with -1 back. A recording's are not evenly spaced, so the one on screen says where they are. */
  async function step(way: number): Promise<void> {
    if (axis.unit === 'tick') return go(position + way, way);
    await drawing;
    const held = typeof onScreen === 'object' && position < onScreen.until ? onScreen : undefined;
    playing = undefined;
    await move(held ? (way > 0 ? held.until : held.at - 1) : position + way * axis.step, way);
    if (way < 0 && typeof onScreen === 'object' && position < onScreen.until) go(onScreen.at, way);
  }

  async function play(): Promise<void> {
    const run = {};
    playing = run;
    let reached = position >= axis.last ? 0 : position;
    for (let then = performance.now(); playing === run; ) {
      await move(reached, 1);
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      // A wait for the server holds the picture, and does not skip what comes next.
      reached += (Math.min(now - then, 100) / 1000) * playSpeed(axis) * speed();
      then = now;
      if (playing === run && reached >= axis.last) go(axis.last);
    }
  }

  move(start, 0).then(async () => {
    const [first] = view.tracks;
    if (!first) return;
    // A source of their own, so that they do not move the one that the panes step through.
    showStills(openSource(view, first, inputs));
    await scrubber.fill(openSource(view, stripTrack(view) ?? first, inputs));
    root.dataset.ready = '';
  });
  return {
    get position() {
      return position;
    },
    go,
    step,
    toggle: () => (playing ? go(position) : play()),
  };
}
