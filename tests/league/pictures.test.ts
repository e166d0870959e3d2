import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { flatFrames } from '../../src/record/flat-frame.js';
import { pictureReader, pictureWriter } from '../../src/record/league/pictures.js';
import { encodePng, inflatePng } from '../../src/record/png.js';
import { arcade } from '../../src/replay/arcade.js';
import { flatBands } from '../../src/replay/flat-form.js';

const same = (a, b) => Buffer.compare(a, b) === 0;
const flatOf = (frame) => ({ ...frame, bands: Array.from(flatBands(frame, same), (form) => form.slice()) });
const head = { type: 'picture', tick: 0 };

test("each game's runs, and the changes in them or in its pixels, add up to its own pictures", () => {
  for (const game of Object.keys(arcade.games)) {
    const session = arcade.start(game, '7', 600);
    const flatFrame = flatFrames();
    const links = [0, 1].map(() => ({ write: pictureWriter(true), read: pictureReader() }));
    for (let turn = 0; turn < 3; turn++) {
      const frames = [flatFrame(session.flat()), session.frame()];
      const shown = links.map(({ write, read }, at) => read(write(head, frames[at])).frame);
      expect(
        [frames[0], ...shown].map(({ rgb }) => same(rgb, frames[1].rgb)),
        game,
      ).toEqual([true, true, true]);
      for (const action of session.solve(4)) session.act(action);
      for (let tick = 0; tick < 4; tick++) session.step();
    }
  }
});

test('any runs give a PNG that another decoder reads, with one chunk of unfiltered rows', async () => {
  const colour = fc.oneof(fc.constantFrom([0, 0, 0], [255, 143, 144]), fc.uint8Array({ minLength: 3, maxLength: 3 }));
  const run = fc.tuple(colour, fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 600 })));
  const rows = fc.tuple(fc.array(run, { minLength: 1 }), fc.integer({ min: 1, max: 20 }));
  const width = fc.oneof(fc.integer({ min: 1, max: 700 }), fc.constantFrom(1, 85, 86, 87, 10_000));
  async function survives(width, kinds) {
    const lines = kinds.flatMap(([runs, count]) => {
      const pattern = Buffer.concat(runs.map(([rgb, length]) => Buffer.alloc(3 * length, Buffer.from(rgb))));
      return Array(count).fill(Buffer.alloc(3 * width, pattern));
    });
    const frame = { width, height: lines.length, rgb: Buffer.concat(lines) };
    const flat = flatFrames()(flatOf(frame));
    const png = encodePng(flat);
    const first = new Uint8Array(3 * width);
    inflatePng(png).copyRow(0, first, 0);
    return same(await sharp(png).raw().toBuffer(), frame.rgb) && same(flat.rgb, frame.rgb) && same(first, lines[0]);
  }
  await fc.assert(fc.asyncProperty(width, fc.array(rows, { minLength: 1 }), survives), { seed: 1, numRuns: 150 });
});

test('the noisiest picture fits its buffer', async () => {
  const frame = {
    width: 640,
    height: 48,
    rgb: Buffer.from(Array.from({ length: 640 * 144 }, (_, at) => 144 + (at % 107))),
  };
  const png = encodePng(flatFrames()(flatOf(frame)));
  expect(same(await sharp(png).raw().toBuffer(), frame.rgb)).toBe(true);
});

test('a band that was drawn afresh and looks the same is not sent, so nothing under cover gives itself away', () => {
  const frame = arcade.start('pairs', '7', 600).frame();
  const [flatFrame, write] = [flatFrames(), pictureWriter(true)];
  write(head, flatFrame(flatOf(frame)));
  expect(JSON.parse(write(head, flatFrame(flatOf(frame)))).rows).toEqual([]);
  frame.rgb[30 * 640 * 3]++;
  expect(pictureHead(write(head, flatFrame(flatOf(frame)))).rows).toEqual([[24, 24]]);
});

const pictureHead = (message) => JSON.parse(message.subarray(0, message.indexOf('\n')));
