// The stdio protocol as a scripted player wants it: look, press, and wait until the picture shows something.
import { createInterface } from 'node:readline';
import sharp from 'sharp';

const TICKS_A_SECOND = 60;
/** A script that has lost its way would otherwise play out the whole budget. */
const PATIENCE_SECONDS = 240;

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
    if (seen.tick > PATIENCE_SECONDS * TICKS_A_SECOND) throw new Error('The picture never showed what was awaited.');
  }

  /** Lets game time pass, with whatever is down still held. */
  async function pass(seconds) {
    const end = seen.tick + seconds * TICKS_A_SECOND;
    while (seen.tick < end) {
      await new Promise((resolve) => setTimeout(resolve, 30));
      await act();
    }
  }

  async function look() {
    const { data, info } = await sharp(Buffer.from(seen.image_png, 'base64'))
      .raw()
      .toBuffer({ resolveWithObject: true });
    const colour = (x, y) => data.readUIntBE((Math.round(y) * info.width + Math.round(x)) * 3, 3);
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
  async function until(check, step = () => pass(0.05)) {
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
      await pass(0.05);
      await act(...keys.toReversed().map((key) => `up ${key}`));
    }
  }

  return { act, pass, look, until, tap };
}
