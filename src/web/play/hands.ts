import { type DesktopAction, type Direction, formatAction } from '../../model/actions.js';
import { DEFAULT_TICKS_PER_SECOND } from '../../model/engine.js';
import type { Pace } from '../../model/pace.js';
import { keyName } from './keys.js';
import type { Brief } from './protocol.js';

/** A game as a person's hands reach it, whether it runs in the page or behind a socket. */
export interface Reach extends Pick<Brief, 'screen' | 'keys' | 'trial'> {
  pace: Pace;
  act(actions: string[]): void;
  /** Lets a turn of tick mode pass. */
  turn(): void;
}

type Point = { x: number; y: number };
type Button = (typeof BUTTONS)[number][0];

/** Each with its bit in `PointerEvent.buttons`. */
const BUTTONS = [
  ['left', 1],
  ['right', 2],
  ['middle', 4],
] as const;
const REPEAT_DELAY_MS = 300;
/** A touchpad sends many small distances where a wheel sends one notch of about this many pixels. */
const NOTCH_PIXELS = 50;

const clamp = (value: number, size: number) => Math.min(Math.max(Math.floor(value), 0), size - 1);

/** Turns the keyboard and the pointer over a game's picture into actions, until `stop`. */
export class Hands {
  /** In tick mode, whether a key going down or a button going down or up lets a turn pass. */
  pressTakesTurn = true;
  private readonly listening = new AbortController();
  /** By `code`, since a key's name may change with Shift before it comes up. */
  private readonly keys = new Map<string, string>();
  private readonly buttons = new Set<Button>();
  private pointer: Point | undefined;
  /** A game that waits sees only where a run of moves ends, so they are sent as one. */
  private moveTo: Point | undefined;
  private readonly moveBy = { dx: 0, dy: 0 };
  /** A click counts where the pointer is at the next update, so the pointer stays there until that has come. */
  private isPinned = false;
  private awaitsTurn = false;
  private repeat: number | undefined;
  private wheeled = 0;

  constructor(
    private readonly picture: HTMLElement,
    private readonly game: Reach,
  ) {
    const on = <Name extends keyof HTMLElementEventMap>(name: Name, hear: (event: HTMLElementEventMap[Name]) => void) =>
      picture.addEventListener(name, hear, { signal: this.listening.signal, passive: false });
    on('keydown', (event) => this.keyDown(event));
    on('keyup', (event) => this.keyUp(event));
    // A drag may end outside the picture. A second button that goes down or up comes as a move.
    for (const name of ['pointerdown', 'pointermove', 'pointerup'] as const) {
      document.addEventListener(name, (event) => this.point(event), { signal: this.listening.signal });
    }
    on('wheel', (event) => this.wheel(event));
    on('contextmenu', (event) => event.preventDefault());
    // No event would say that a key came up elsewhere.
    on('blur', () => this.letGo());
    on('pointercancel', () => this.letGo());
  }

  stop(): void {
    this.listening.abort();
    this.stopTurns();
    this.unlock();
  }

  /** Hears that the game has moved on. */
  ticked(): void {
    this.isPinned = false;
    this.awaitsTurn = false;
    if (!this.waits) this.send();
  }

  turn(): void {
    this.send();
    this.awaitsTurn = true;
    this.game.turn();
  }

  /** Lets a turn pass, and then more at the game's own speed until `stopTurns`. */
  startTurns(): void {
    this.stopTurns();
    this.turn();
    const again = () => {
      this.repeat = window.setTimeout(again, (1000 * this.game.pace.n) / DEFAULT_TICKS_PER_SECOND);
      if (!this.awaitsTurn) this.turn();
    };
    this.repeat = window.setTimeout(again, REPEAT_DELAY_MS);
  }

  stopTurns(): void {
    clearTimeout(this.repeat);
  }

  private get waits(): boolean {
    return this.game.pace.mode === 'ticks';
  }

  private get isLocked(): boolean {
    return document.pointerLockElement === this.picture;
  }

  private has(key: string): boolean {
    return this.game.keys?.includes(key) ?? true;
  }

  private isTurnKey(key: string | undefined): boolean {
    return this.waits && (key === 'F1' || (key === 'period' && !this.has(key)));
  }

  private keyDown(event: KeyboardEvent): void {
    const key = keyName(event);
    // A game that takes Tab would otherwise hold the keyboard for good.
    if (event.ctrlKey && event.altKey) return void this.picture.blur();
    const isBrowsers = this.game.keys !== null && (event.ctrlKey || event.metaKey || event.altKey);
    if (key === undefined || isBrowsers || !(this.has(key) || this.isTurnKey(key))) return;
    event.preventDefault();
    if (event.repeat) return;
    if (this.isTurnKey(key)) return void this.startTurns();
    this.keys.set(event.code, key);
    this.press({ verb: 'down', key });
  }

  private keyUp(event: KeyboardEvent): void {
    // On macOS, no event tells of a key that comes up while Command is held.
    if (event.key === 'Meta') return void this.releaseKeys();
    if (this.isTurnKey(keyName(event))) return void this.stopTurns();
    const key = this.keys.get(event.code);
    this.keys.delete(event.code);
    if (key !== undefined && ![...this.keys.values()].includes(key)) this.send({ verb: 'up', key });
  }

  private point(event: PointerEvent): void {
    if (event.target !== this.picture && this.buttons.size === 0) return;
    const { width, height } = this.game.screen;
    if (this.isLocked) {
      this.moveBy.dx += event.movementX;
      this.moveBy.dy += event.movementY;
    } else {
      const box = this.picture.getBoundingClientRect();
      this.moveTo = {
        x: clamp(((event.clientX - box.left) * width) / box.width, width),
        y: clamp(((event.clientY - box.top) * height) / box.height, height),
      };
    }
    // A button that went down elsewhere, as on Start, is not the game's.
    if (event.type === 'pointerdown' || this.buttons.size > 0) this.followButtons(event.buttons);
    if (!this.waits) this.send();
  }

  private followButtons(bits: number): void {
    for (const [button, bit] of BUTTONS) {
      const isDown = (bits & bit) !== 0;
      if (isDown === this.buttons.has(button) || (button === 'middle' && this.game.keys !== null)) continue;
      this.buttons[isDown ? 'add' : 'delete'](button);
      const at = this.settlePointer();
      // A real program takes each event as it comes.
      this.isPinned = !this.game.trial;
      this.press({ verb: isDown ? 'press' : 'release', button, ...at });
    }
  }

  private wheel(event: WheelEvent): void {
    if (this.game.keys !== null) return;
    event.preventDefault();
    const { deltaX, deltaY, deltaMode } = event;
    this.wheeled += deltaMode === event.DOM_DELTA_PIXEL ? Math.hypot(deltaX, deltaY) : NOTCH_PIXELS;
    if (this.wheeled < NOTCH_PIXELS) return;
    this.wheeled = 0;
    const sideways: Direction = deltaX < 0 ? 'left' : 'right';
    const direction = Math.abs(deltaX) > Math.abs(deltaY) ? sideways : deltaY < 0 ? 'up' : 'down';
    this.send({ verb: 'scroll', direction, ...this.settlePointer() });
  }

  private unlock(): void {
    if (this.isLocked) document.exitPointerLock();
  }

  private releaseKeys(): void {
    this.stopTurns();
    for (const key of new Set(this.keys.values())) this.send({ verb: 'up', key });
    this.keys.clear();
  }

  private letGo(): void {
    this.unlock();
    this.releaseKeys();
    for (const button of this.buttons) this.send({ verb: 'release', button, ...this.settlePointer() });
    this.buttons.clear();
  }

  /** Where an action of a button happens. It has its own position, so no move need come before it. */
  private settlePointer(): Point {
    const { width, height } = this.game.screen;
    this.pointer = this.moveTo ?? this.pointer ?? { x: width >> 1, y: height >> 1 };
    this.moveTo = undefined;
    this.send();
    return this.pointer;
  }

  private takeMoves(): DesktopAction[] {
    const moves: DesktopAction[] = [];
    const { moveTo, pointer, moveBy } = this;
    if (moveTo && !this.isPinned) {
      if (moveTo.x !== pointer?.x || moveTo.y !== pointer.y) moves.push({ verb: 'move', ...moveTo });
      this.pointer = moveTo;
      this.moveTo = undefined;
    }
    const [dx, dy] = [Math.trunc(moveBy.dx), Math.trunc(moveBy.dy)];
    if (dx === 0 && dy === 0) return moves;
    // The referee follows a locked pointer in the same way, so a click does not move it.
    const { width, height } = this.game.screen;
    const { x, y } = this.pointer ?? { x: width >> 1, y: height >> 1 };
    this.pointer = { x: clamp(x + dx, width), y: clamp(y + dy, height) };
    moveBy.dx -= dx;
    moveBy.dy -= dy;
    return [...moves, { verb: 'move-by', dx, dy }];
  }

  private press(action: DesktopAction): void {
    this.send(action);
    if (this.waits && this.pressTakesTurn) this.turn();
  }

  private send(...actions: DesktopAction[]): void {
    const all = [...this.takeMoves(), ...actions];
    if (all.length > 0) this.game.act(all.map(formatAction));
  }
}
