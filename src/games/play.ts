import type { Frame, Outcome, Session } from '../model/engine.js';
import { formatAction, parseAction } from './actions.js';
import { Canvas } from './canvas.js';
import { actionsToward, applyAction, freshControls, type Grip, type Point } from './controls.js';
import { lookAhead, SHORT_TURN_TICKS } from './foresight.js';
import type { Ending, Game } from './game.js';
import { drawCursor, drawEnding, drawTopBar, ribbonOf } from './overlay.js';
import { paintPixels } from './pixels.js';
import { HEIGHT, WIDTH } from './screen.js';
import { randomFrom } from './seeding.js';
import type { Shape } from './shapes.js';

/** One episode of a game. It draws only when it is asked for a picture. */
export class Play<State> implements Session {
  tick = 0;
  readonly state: State;
  private ending: Ending | undefined;
  private readonly controls = freshControls();
  /** The pointer as the last update saw it, since an action may not show until the next frame. */
  private cursor: Point | null = null;
  private drawn: { canvas: Canvas; ribbon: Shape; title: string; tick: number } | undefined;
  private rgb: Uint8Array | undefined;

  constructor(
    private readonly game: Game<State>,
    private readonly seed: string,
    private readonly limitTicks: number,
  ) {
    this.state = game.start(randomFrom(`${game.title} ${seed}`));
  }

  get outcome(): Outcome {
    return this.ending ?? 'unfinished';
  }

  get score(): number {
    return this.ending === 'won' ? 1 : 0;
  }

  act(action: string): void {
    applyAction(this.controls, parseAction(action));
  }

  /** Holds just what the grip does, from the next update on. */
  hold(grip: Grip): void {
    for (const action of actionsToward(this.controls, grip)) applyAction(this.controls, action);
  }

  step(): void {
    if (this.ending) return;
    this.tick++;
    this.ending = this.game.update(this.state, this.controls) ?? (this.tick >= this.limitTicks ? 'lost' : undefined);
    this.cursor = this.controls.pointer;
    // Clearing a set allocates, even an empty one.
    if (this.controls.pressed.size > 0) this.controls.pressed.clear();
  }

  solve(ticksPerTurn: number): string[] {
    if (this.ending) return [];
    const { game, state, controls } = this;
    const grip =
      game.foresight && ticksPerTurn > SHORT_TURN_TICKS
        ? lookAhead(game, game.foresight, { state, controls }, ticksPerTurn)
        : game.solve(state, controls, ticksPerTurn);
    return actionsToward(controls, grip).map(formatAction);
  }

  frame(): Frame {
    this.rgb ??= new Uint8Array(WIDTH * HEIGHT * 3);
    paintPixels(this.picture(), this.rgb);
    return { width: WIDTH, height: HEIGHT, rgb: this.rgb };
  }

  /** The current picture, always on the same canvas. */
  picture(): Canvas {
    const { game, state } = this;
    this.drawn ??= {
      canvas: new Canvas(),
      ribbon: ribbonOf(randomFrom(`${game.title} ${this.seed} ribbon`)),
      title: game.title.toUpperCase(),
      tick: -1,
    };
    const { canvas, ribbon, title, tick } = this.drawn;
    if (tick === this.tick) return canvas;
    this.drawn.tick = this.tick;
    canvas.redraw(() => {
      game.draw(state, canvas);
      drawTopBar(canvas, title, game.status(state), this.tick, ribbon);
      if (this.ending) drawEnding(canvas, this.ending);
      if (game.pointer && this.cursor) drawCursor(canvas, this.cursor);
    });
    return canvas;
  }
}
