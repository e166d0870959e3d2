import { Play } from '../../games/play.js';
import type { Frame, FrameDigest } from '../../model/engine.js';
import { countEarlier, type PlacedInput } from '../../model/position.js';
import { digestHeader, flatBands } from '../../replay/flat-form.js';
import { gameInPage } from '../games.js';
import type { PlayedSource } from './view.js';

/** Plays an arcade episode in the page. It goes on from the last tick, or starts again for an earlier one. */
export function arcadeFrames(
  request: PlayedSource,
  inputs: readonly PlacedInput[],
): (tick: number) => Frame | undefined {
  const game = gameInPage(request.game);
  let play: Play<unknown> | undefined;
  return (tick) => {
    if (!game || tick > request.ticks) return undefined;
    if (!play || play.tick > tick) play = new Play(game, request.seed, request.limitTicks);
    let next = countEarlier(inputs, play.tick);
    while (play.tick < tick && play.outcome === 'unfinished') {
      for (let input = inputs[next]; input?.at === play.tick; input = inputs[++next]) play.act(input.action);
      play.step();
    }
    return play.frame();
  };
}

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

/** A frame's digest, by the browser's own SHA-256. The bytes are read before it returns. */
export async function digestInPage(kind: FrameDigest, frame: Frame): Promise<string> {
  const sha256 = async (bytes: BufferSource) => new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  const header = new TextEncoder().encode(digestHeader(kind, frame.width, frame.height));
  const parts =
    kind === 'rgb' ? [frame.rgb.slice()] : await Promise.all(Array.from(flatBands(frame, sameBytes), sha256));
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, header.length));
  let length = 0;
  for (const part of [header, ...parts]) {
    whole.set(part, length);
    length += part.length;
  }
  return Array.from(await sha256(whole), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
