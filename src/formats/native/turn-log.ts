import { EvidenceError } from '../../model/errors.js';
import { decodeText } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';

/** In tick mode, a player that no observation prompts let time pass from this tick, at this time on the episode's clock. */
export interface Turn {
  tick: number;
  us: number;
}

export const formatTurn = ({ tick, us }: Turn) => `${tick} ${us}\n`;

/** Reads `turns.txt`. @throws EvidenceError, naming the line. */
export function parseTurns(bytes: Uint8Array, file: string): Turn[] {
  const text = decodeText(bytes, file);
  const line = /(0|[1-9]\d{0,8}) (0|[1-9]\d{0,14})\n/y;
  const turns: Turn[] = [];
  while (line.lastIndex < text.length) {
    const [, tick, us] = line.exec(text) ?? [];
    const where = `${file}, line ${turns.length + 1}`;
    if (us === undefined) throw new EvidenceError('malformed', `${where} is not a tick and a time.`, { file });
    if (turns.length >= LIMITS.ticks) throw new EvidenceError('too-large', `${where} is past the limit.`, { file });
    turns.push({ tick: Number(tick), us: Number(us) });
  }
  return turns;
}
