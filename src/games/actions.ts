import { type Action, isKey, KEYS, readAction } from '../model/actions.js';
import { EvidenceError } from '../model/errors.js';
import { HEIGHT, WIDTH } from './screen.js';

export { type Action, type Button, formatAction, isKey, KEYS, type Key } from '../model/actions.js';

/**
 * Reads one action of the arcade. Each action has exactly one spelling, which `formatAction` writes.
 * @throws EvidenceError (`bad-input`) for any other text, and for a position off the screen.
 */
export function parseAction(text: string): Action {
  const action = readAction(text);
  if (action && 'key' in action) {
    if (isKey(action.key)) return { verb: action.verb, key: action.key };
    const named = KEYS.slice(KEYS.indexOf('SPACE')).join(', ');
    if (/^[A-Z0-9]+$/.test(action.key)) throw refusal(text, `names no key. Use A to Z, 0 to 9, ${named}`);
  } else if (action && !/-|\d{4}/.test(text)) {
    if (action.x < WIDTH && action.y < HEIGHT) return action;
    throw refusal(text, `is off the screen. X runs from 0 to ${WIDTH - 1}, and Y from 0 to ${HEIGHT - 1}`);
  }
  const forms = '"move X Y", "press [right] X Y", "release [right] X Y", "down KEY" or "up KEY"';
  throw refusal(text, `is not an action. Use ${forms}, with whole numbers and keys in capitals`);
}

function refusal(text: string, cause: string): EvidenceError {
  const shown = text.length > 60 ? `${text.slice(0, 60)}...` : text;
  return new EvidenceError('bad-input', `${JSON.stringify(shown)} ${cause}.`);
}
