import type { Game } from '../../games/game.js';
import { Play } from '../../games/play.js';
import { HEIGHT, WIDTH } from '../../games/screen.js';
import { KEYS } from '../../model/actions.js';
import type { Input } from '../../model/engine.js';
import type { Pace } from '../../model/pace.js';
import type { Reach } from '../play/hands.js';

export interface Terms {
  seed: string;
  pace: Pace;
  limitTicks: number;
}

/** One try at a game that runs in the page, with the inputs that a referee would log. */
export class Attempt implements Reach {
  readonly screen = { width: WIDTH, height: HEIGHT };
  readonly keys = KEYS;
  readonly pace: Pace;
  readonly play: Play<unknown>;
  /** Only those that an update has followed, since a replay refuses any other. */
  readonly inputs: Input[] = [];
  private held: Input[] = [];
  private readonly startMs = performance.now();

  constructor(
    game: Game<unknown>,
    readonly terms: Terms,
    private readonly onMove: () => void,
  ) {
    this.pace = terms.pace;
    this.play = new Play(game, terms.seed, terms.limitTicks);
  }

  get isOver(): boolean {
    return this.play.outcome !== 'unfinished';
  }

  act(actions: string[]): void {
    this.keepTime();
    for (const action of actions) {
      this.play.act(action);
      this.held.push({ tick: this.play.tick, action });
    }
  }

  turn(): void {
    this.moveTo(this.play.tick + this.pace.n);
  }

  /** Brings a game on a clock up to the present. */
  keepTime(): void {
    if (this.pace.mode === 'clock') this.moveTo(Math.floor(((performance.now() - this.startMs) * this.pace.n) / 1000));
  }

  private moveTo(tick: number): void {
    if (this.isOver || tick <= this.play.tick) return;
    this.inputs.push(...this.held);
    this.held = [];
    while (this.play.tick < tick && !this.isOver) this.play.step();
    this.onMove();
  }
}
