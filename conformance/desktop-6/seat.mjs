// The stdio protocol as a scripted player wants it: look, press, and wait until the picture shows something.
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';

const TICKS_A_SECOND = 60;
/** A script that has lost its way would otherwise play out the whole budget. */
const PATIENCE_SECONDS = Number(process.env.PATIENCE_SECONDS ?? 240);

export async function takeSeat() {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const say = (message) => console.log(JSON.stringify(message));
  async function hear() {
    const { done, value } = await lines.next();
    if (done) process.exit(0);
    return JSON.parse(value);
  }
  say({ ready: true });
  let seen = await hear();

  async function act(...actions) {
    say({ nonce: seen.nonce, actions });
    seen = await hear();
    if (seen.tick <= PATIENCE_SECONDS * TICKS_A_SECOND) return;
    const file = join(tmpdir(), `desktop-6-${process.argv.slice(2).join('-')}.png`);
    writeFileSync(file, seen.image_png, 'base64');
    throw new Error(`The picture never showed what was awaited. The last is in ${file}.`);
  }

  /** Lets game time pass, with whatever is down still held. */
  async function pass(seconds) {
    await sleep(seconds * 1000);
    await act();
  }

  async function look() {
    const { data, info } = await sharp(Buffer.from(seen.image_png, 'base64'))
      .raw()
      .toBuffer({ resolveWithObject: true });
    function colour(x, y) {
      const at = (y * info.width + x) * 3;
      return (data[at] << 16) | (data[at + 1] << 8) | data[at + 2];
    }
    function count([left, top, width, height], isWanted) {
      let found = 0;
      for (let y = top; y < top + height; y++) {
        for (let x = left; x < left + width; x++) if (isWanted(colour(x, y))) found++;
      }
      return found;
    }
    return { colour, count };
  }

  /** Does `step` until `check` finds something in the picture, and gives that. */
  async function until(check, step = () => pass(0.1)) {
    for (;;) {
      const found = check(await look());
      if (found) return found;
      await step();
    }
  }

  /** A combination is written as `Control_L+n`. */
  async function tap(...combinations) {
    for (const keys of combinations.map((each) => each.split('+'))) {
      await act(...keys.map((key) => `down ${key}`));
      await sleep(50);
      await act(...keys.toReversed().map((key) => `up ${key}`));
    }
  }

  return { act, pass, look, until, tap };
}
