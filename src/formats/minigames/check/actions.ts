import { isKey, KEYS, readAction } from '../../../model/actions.js';
import type { Input } from '../../../model/engine.js';
import { EvidenceError } from '../../../model/errors.js';
import type { Pace } from '../../../model/pace.js';

/** What tick mode records, in the order in which it does so within a tick. */
const CONTROLS: readonly string[] = ['pointer', ...KEYS, 'left button', 'right button'];

interface Change {
  control: string;
  goesDown?: boolean;
  position?: string;
}

/** The engine takes more than this, but no display produces it and the runner never writes it. */
function changeOf({ tick, action }: Input, file: string): Change {
  const read = readAction(action);
  if (read && 'x' in read) {
    // A drag can leave the window, so a position may be off the screen. The engine clamps it.
    const position = `${read.x} ${read.y}`;
    if (read.verb === 'move') return { control: 'pointer', position };
    return { control: `${read.button} button`, goesDown: read.verb === 'press', position };
  }
  if (read && isKey(read.key)) return { control: read.key, goesDown: read.verb === 'down' };
  const message = `${file} has ${JSON.stringify(action.slice(0, 60))} at tick ${tick}, which the runner never writes. It writes only move, press, release, down and up, with whole numbers and keys in capitals.`;
  throw new EvidenceError('bad-input', message, { file, tick });
}

/** Tick mode records only how the held state differs from the turn before. Gives what is wrong with each change. */
function turnKeeper(): (tick: number, change: Change) => string | null {
  const held = new Set<string>();
  let pointer: string | undefined;
  let last = { tick: -1, place: -1 };
  return (tick, { control, goesDown, position }) => {
    const place = CONTROLS.indexOf(control);
    if (tick === last.tick && place <= last.place)
      return 'a turn has one move, then each key once in a fixed order, then each button once';
    last = { tick, place };
    if (goesDown === undefined) {
      if (position === pointer) return 'a move always changes the position';
      pointer = position;
      return null;
    }
    if (position !== undefined && position !== pointer) return "a button always has the latest move's position";
    if (goesDown === held.has(control)) return 'a key or a button goes down and up by turns';
    if (!held.delete(control)) held.add(control);
    return null;
  };
}

/** @throws EvidenceError for the first action that the runner could not have written at this pace. */
export function checkActions(inputs: readonly Input[], pace: Pace, file: string): void {
  const faultOf = pace.mode === 'ticks' ? turnKeeper() : null;
  for (const input of inputs) {
    const { tick, action } = input;
    const change = changeOf(input, file);
    const fault = faultOf?.(tick, change);
    if (!fault) continue;
    const message = `${file} has "${action}" at tick ${tick}. In tick mode, ${fault}.`;
    throw new EvidenceError('pace-violated', message, { file, tick });
  }
}
