import { type DesktopAction, formatAction } from '../../../model/actions.js';
import { DEFAULT_TICKS_PER_SECOND } from '../../../model/engine.js';
import { keysOfCharacter, keysOfName, namesInChord } from '../../../system/x11-keys.js';
import { DeviceState, hasKey } from '../../device.js';
import type { Briefing, PlaySession } from '../../session.js';

/** A call that the model can put right. It has had no effect. */
export class WrongCall extends Error {}

/** A real program reads its inputs and draws at a pace of its own, so a press lasts this long. */
const DESKTOP_BEAT_SECONDS = 0.06;

/** Turns the gestures of a tool call into actions and time, at any pace. */
export class Hands {
  readonly waits: boolean;
  /** The keys of this call that the game does not have. */
  readonly ignored = new Set<string>();
  /** Aborts when the caller gives up on this call. */
  signal: AbortSignal | undefined;
  private readonly device: DeviceState;
  private isOver = false;
  private isLeftDown = false;
  /** What the game has yet to see of the left button: a step of a drag, or the end of a click. */
  private unseen: 'drag' | 'click' | undefined;

  constructor(
    private readonly session: PlaySession,
    private readonly briefing: Briefing,
  ) {
    this.waits = briefing.pace.mode === 'ticks';
    this.device = new DeviceState(briefing);
    const end = () => {
      this.isOver = true;
    };
    session.ended.then(end, end);
  }

  /** The point that a coordinate names, or where the pointer is. @throws WrongCall */
  point(coordinate?: readonly number[]): { x: number; y: number } {
    if (!coordinate) return this.device.pointer;
    const [x = 0, y = 0] = coordinate.map(Math.round);
    const { width, height } = this.briefing.screen;
    if (x >= 0 && x < width && y >= 0 && y < height) return { x, y };
    throw new WrongCall(
      `[${x}, ${y}] is off the screen. x runs from 0 to ${width - 1}, and y from 0 to ${height - 1}.`,
    );
  }

  /** The keys of a combination such as `ctrl+s`. @throws WrongCall */
  chord(text: string): string[] {
    const keys = namesInChord(text).flatMap((name) => {
      const found = keysOfName(name);
      if (found) return found;
      const examples = 'a, Return, space, Up, BackSpace or ctrl+s';
      throw new WrongCall(
        `${JSON.stringify(name.slice(0, 40))} is not a key. Use xdotool's names, such as ${examples}.`,
      );
    });
    return [...new Set(keys)];
  }

  /** The keys for each character of a text. @throws WrongCall */
  spell(text: string): string[][] {
    return [...text.replace(/\r\n?/g, '\n')].map((character) => {
      const keys = keysOfCharacter(character);
      if (!keys) throw new WrongCall(`No key types ${JSON.stringify(character)}.`);
      return keys;
    });
  }

  act(...actions: DesktopAction[]): void {
    for (const action of actions) {
      this.device.follow(action);
      const isLeft = 'button' in action && action.button === 'left';
      if (isLeft) this.isLeftDown = action.verb === 'press';
      if (isLeft || (this.isLeftDown && !('key' in action))) this.unseen = 'drag';
      if (action.verb === 'down' && !hasKey(this.briefing, action.key)) this.ignored.add(action.key);
    }
    this.session.act(actions.map(formatAction));
  }

  /**
   * Goes before a move to another point. A game reads the pointer once a tick, so it would take a drag that fell
   * within one for a click at its end.
   */
  async showDrag(to?: { x: number; y: number }): Promise<void> {
    const { x, y } = this.device.pointer;
    if (this.unseen && (to?.x !== x || to.y !== y)) await this.beat();
  }

  /** Moves the pointer, with the left button going down or up at the end if there is a `verb`. */
  async reach(to: { x: number; y: number }, verb?: 'press' | 'release'): Promise<void> {
    await this.showDrag(to);
    this.act(verb ? { verb, button: 'left', ...to } : { verb: 'move', ...to });
  }

  /** A press replaces the click before it, so one click after another costs no further turn. */
  reachToPress(to: { x: number; y: number }): Promise<void> {
    if (this.unseen === 'click') this.unseen = undefined;
    return this.reach(to);
  }

  endClick(button: 'left' | 'middle' | 'right', at: { x: number; y: number }): void {
    this.act({ verb: 'release', button, ...at });
    if (button === 'left') this.unseen = 'click';
  }

  keys(verb: 'down' | 'up', keys: readonly string[]): void {
    this.act(...(verb === 'down' ? keys : keys.toReversed()).map((key) => ({ verb, key })));
  }

  async holding(keys: readonly string[], work: () => Promise<void>): Promise<void> {
    this.keys('down', keys);
    await work();
    this.keys('up', keys);
  }

  /** Whether more of a long call is wanted. */
  get goesOn(): boolean {
    return !this.isOver && !this.signal?.aborted;
  }

  async passTurns(turns: number): Promise<void> {
    for (let turn = 0; turn < turns && this.goesOn; turn++) await this.advance();
  }

  private advance(): Promise<void> {
    this.unseen = undefined;
    return this.session.advance();
  }

  /** Real seconds on a clock, and the game's own in tick mode. At least one turn or tick passes. */
  async passSeconds(seconds: number): Promise<void> {
    if (this.waits)
      return this.passTurns(Math.max(1, Math.round((seconds * DEFAULT_TICKS_PER_SECOND) / this.briefing.pace.n)));
    const until = performance.now() + seconds * 1000;
    do {
      await this.advance();
      // A player who asked to wait is not idle.
      this.session.act([]);
    } while (performance.now() < until && this.goesOn);
  }

  /** Lets the game see what is held now. */
  beat(): Promise<void> {
    return this.passSeconds(this.briefing.keys === null ? DESKTOP_BEAT_SECONDS : 0);
  }

  /** Lets an input show, where time passes by itself. */
  async settle(): Promise<void> {
    if (!this.waits) await this.beat();
  }

  /** A real program often acts only on a release, and an engine's game has already shown the press. */
  async afterRelease(): Promise<void> {
    if (this.briefing.keys === null) await this.beat();
  }
}
