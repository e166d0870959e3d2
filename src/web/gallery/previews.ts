import type { Game } from '../../games/game.js';
import { Play } from '../../games/play.js';
import { TICKS_PER_SECOND } from '../../games/screen.js';
import { fetchGame, randomSeed } from './load.js';
import { paintFrame } from './paint.js';

const TURN_TICKS = 3;
const TURN_MS = (1000 * TURN_TICKS) / TICKS_PER_SECOND;
/** Some games begin with an empty screen, which would make a poor still. */
const RUN_UP_TURNS = 10;
const ENDING_MS = 1200;
/** A slow machine gets slower previews, and a page that still scrolls. */
const BUDGET_MS = 8;
const LIMIT_TICKS = 60 * TICKS_PER_SECOND;

interface Preview {
  game: Game<unknown>;
  play: Play<unknown>;
  dueMs: number;
}

function takeTurn(play: Play<unknown>): void {
  for (const action of play.solve(TURN_TICKS)) play.act(action);
  for (let tick = 0; tick < TURN_TICKS; tick++) play.step();
}

function begin(game: Game<unknown>): Play<unknown> {
  const play = new Play(game, randomSeed(), LIMIT_TICKS);
  for (let turn = 0; turn < RUN_UP_TURNS; turn++) takeTurn(play);
  return play;
}

/** Has each game's solver play on its canvas. A game is loaded when its canvas first comes into view. */
export function startPreviews() {
  const inView = new Set<Element>();
  const running = new Map<HTMLCanvasElement, Preview>();
  let isMoving = true;

  async function enter(canvas: HTMLCanvasElement): Promise<void> {
    inView.add(canvas);
    const game = await fetchGame(canvas.dataset.game ?? '');
    if (!inView.has(canvas)) return;
    const play = begin(game);
    running.set(canvas, { game, play, dueMs: 0 });
    paintFrame(canvas, play.frame());
  }

  function leave(canvas: HTMLCanvasElement): void {
    inView.delete(canvas);
    running.delete(canvas);
    // Each holds a megabyte of pixels.
    canvas.width = 0;
  }

  function animate(): void {
    requestAnimationFrame(animate);
    const startMs = performance.now();
    const due = isMoving ? [...running].filter(([, { dueMs }]) => dueMs <= startMs) : [];
    for (const [canvas, preview] of due.sort(([, a], [, b]) => a.dueMs - b.dueMs)) {
      if (performance.now() - startMs > BUDGET_MS) return;
      if (preview.play.outcome === 'unfinished') takeTurn(preview.play);
      else preview.play = begin(preview.game);
      paintFrame(canvas, preview.play.frame());
      const waitMs = preview.play.outcome === 'unfinished' ? TURN_MS : ENDING_MS;
      preview.dueMs = Math.max(preview.dueMs, startMs - TURN_MS) + waitMs;
    }
  }
  animate();

  const observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      if (target instanceof HTMLCanvasElement) void (isIntersecting ? enter : leave)(target);
    }
  });
  return {
    /** Until its result is called. */
    add(canvas: HTMLCanvasElement): () => void {
      observer.observe(canvas);
      return () => {
        observer.unobserve(canvas);
        leave(canvas);
      };
    },
    setMoving(moves: boolean): void {
      isMoving = moves;
    },
  };
}
