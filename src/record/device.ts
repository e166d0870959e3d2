import { type DesktopAction, formatAction, readDesktopAction } from '../model/actions.js';
import type { Briefing } from './session.js';

type Game = Pick<Briefing, 'screen' | 'keys' | 'actions'>;

const clamp = (value: number, size: number) => Math.min(Math.max(value, 0), size - 1);

/** Whether a key does anything. In a game that lists its actions, a digit chooses the one with that number. */
export function hasKey({ keys, actions }: Game, key: string): boolean {
  if (actions) return /^\d$/.test(key) && Number(key) < actions.length;
  return keys === null || keys.includes(key);
}

/** Where a player's pointer is, and what it holds down. The pointer starts in the middle, and stays on the screen. */
export class DeviceState {
  pointer: { x: number; y: number };
  private readonly keys = new Set<string>();
  private readonly buttons = new Set<'left' | 'middle' | 'right'>();

  constructor(private readonly game: Game) {
    this.pointer = { x: game.screen.width >> 1, y: game.screen.height >> 1 };
  }

  follow(action: DesktopAction): void {
    if ('key' in action) return void this.keys[action.verb === 'down' ? 'add' : 'delete'](action.key);
    const { x, y } = 'x' in action ? action : { x: this.pointer.x + action.dx, y: this.pointer.y + action.dy };
    this.pointer = { x: clamp(x, this.game.screen.width), y: clamp(y, this.game.screen.height) };
    if ('button' in action) this.buttons[action.verb === 'press' ? 'add' : 'delete'](action.button);
  }

  /** Follows actions, and gives what the game has of them. Text that is no action is left for the game to judge. */
  fit(texts: readonly string[]): string[] {
    return texts.flatMap((text) => {
      const action = readDesktopAction(text);
      if (!action) return text;
      this.follow(action);
      return this.inGame(action) ?? [];
    });
  }

  /** The actions that let go of everything. */
  releases(): string[] {
    return [
      ...[...this.keys].map((key) => formatAction({ verb: 'up', key })),
      ...[...this.buttons].map((button) => formatAction({ verb: 'release', button, ...this.pointer })),
    ];
  }

  private inGame(action: DesktopAction): string | undefined {
    const { game, pointer } = this;
    if ('key' in action && !hasKey(game, action.key)) return undefined;
    if (game.actions) return action.verb === 'down' ? action.key : undefined;
    if (game.keys !== null) {
      if (action.verb === 'scroll' || ('button' in action && action.button === 'middle')) return undefined;
      if (action.verb === 'move-by') return formatAction({ verb: 'move', ...pointer });
    }
    return formatAction('x' in action ? { ...action, ...pointer } : action);
  }
}
