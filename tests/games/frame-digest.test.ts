import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Canvas } from '../../src/games/canvas.js';
import { paintPixels } from '../../src/games/pixels.js';
import { INK, shapeOf, sprite } from '../../src/games/shapes.js';
import type { Frame } from '../../src/model/engine.js';
import { bandDigests } from '../../src/replay/band-digests.js';
import { bandForm } from '../../src/replay/band-form.js';
import { canvasDigester } from '../../src/replay/canvas-digest.js';
import { digestFrame } from '../../src/replay/frame-digest.js';

function frameOf(width: number, height: number, colourAt: (x: number, y: number) => number): Frame {
  const rgb = Buffer.alloc(width * height * 3);
  for (let pixel = 0; pixel < width * height; pixel++) {
    rgb.writeUIntBE(colourAt(pixel % width, Math.floor(pixel / width)), 3 * pixel, 3);
  }
  return { width, height, rgb };
}

function painted(canvas: Canvas): Frame {
  const rgb = new Uint8Array(640 * 480 * 3);
  paintPixels(canvas, rgb);
  return { width: 640, height: 480, rgb };
}

const VECTORS = {
  dot: frameOf(1, 1, () => 0),
  flag: frameOf(300, 26, (x, y) => (y === 0 && x >= 298 ? 0x0000ff : 0xff8000)),
  white: frameOf(640, 480, () => 0xffffff),
  ramp: frameOf(64, 50, (x, y) => (x << 16) | (y << 8) | ((x * y) % 256)),
};

test.each(Object.entries(VECTORS))('the %s frame has the digests that the specification prints', (name, frame) => {
  const lines = readFileSync('docs/internals/frame-digests.md', 'utf8').replace(/ +/g, ' ').split('\n');
  for (const kind of ['rgb', 'flat'] as const) {
    expect(lines).toContain(`| ${name} | \`${kind}\` | \`${digestFrame(kind, frame)}\` |`);
  }
});

test('the flat digest is over the bytes of the worked example', () => {
  const first = `ff8000ff ff80002b 0000ff02 ff8000ff ff80002d ${'00000000'.repeat(22)}`;
  const bands = [first, 'ff8000ff ff80002d 00000000'].map((form) =>
    hash('sha256', Buffer.from(form.replaceAll(' ', ''), 'hex'), 'buffer'),
  );
  const whole = Buffer.concat([Buffer.from('flat 300 26\n'), ...bands]);
  expect(digestFrame('flat', VECTORS.flag)).toBe(hash('sha256', whole));
});

test.each(['rgb', 'flat'] as const)('the %s digest changes with any one bit, and with the size', (kind) => {
  const stripes = fc.record({ width: fc.integer({ min: 1, max: 600 }), height: fc.integer({ min: 1, max: 60 }) });
  fc.assert(
    fc.property(stripes, fc.nat(), fc.nat(7), ({ width, height }, at, bit) => {
      const frame = frameOf(width, height, (x, y) => (x >> 9) + (y >> 4));
      const digest = digestFrame(kind, frame);
      expect(digestFrame(kind, { ...frame, width: height, height: width }) === digest).toBe(width === height);
      const rgb = frame.rgb.map((byte, index) => (index === at % frame.rgb.length ? byte ^ (1 << bit) : byte));
      expect(digestFrame(kind, { width, height, rgb })).not.toBe(digest);
    }),
    { seed: 3 },
  );
});

test('bytes that do not fit the size are refused', () => {
  expect(() => digestFrame('flat', { width: 2, height: 2, rgb: new Uint8Array(16) })).toThrow('not an RGB frame');
  expect(() => digestFrame('rgb', { width: 0, height: 2, rgb: new Uint8Array(0) })).toThrow('not an RGB frame');
});

test('later marks cover earlier ones, holes show through, and the edges of the screen cut', () => {
  const canvas = new Canvas();
  canvas.redraw(() => {
    canvas.rect(-5, 20, 10, 10, 0x112233);
    canvas.stamp(sprite('#.b ##.', 2, { b: 0x0000ff }), -1, 22, 0xff0000);
    canvas.rect(639, 479, 10, 10, 0xffffff);
  });
  const expected = frameOf(640, 480, (x, y) => {
    if (y === 22 || y === 23) return [0xff0000, 0x112233, 0x112233, 0x0000ff, 0x0000ff][x] ?? 0;
    if ((y === 24 || y === 25) && x < 3) return 0xff0000;
    if (y >= 20 && y < 30 && x < 5) return 0x112233;
    return x === 639 && y === 479 ? 0xffffff : 0;
  });
  expect(Buffer.compare(painted(canvas).rgb, expected.rgb)).toBe(0);
});

test('a canvas has the digest of its pixels after any series of drawings', () => {
  // Few colours and round positions, so that marks often meet, hide each other or merge into one run.
  const colour = fc.constantFrom(0, 1, 0x80ff00, 0xffffff);
  const place = (max: number, step: number) =>
    fc.oneof(
      fc.integer({ min: -40, max }),
      fc.nat(max / step).map((steps) => steps * step),
    );
  const cells = fc.array(fc.oneof(colour, fc.constantFrom(INK, undefined)), { minLength: 20, maxLength: 20 });
  const shape = fc
    .tuple(cells, fc.integer({ min: 1, max: 16 }))
    .map(([art, scale]) => shapeOf(5, 4, scale, (x, y) => art[5 * y + x]));
  const size = { width: place(704, 32), height: place(120, 12) };
  const y = fc.oneof(place(96, 12), place(504, 24));
  const mark = fc.record({ x: place(672, 32), y, ...size, colour, shape: fc.option(shape, { freq: 2 }) });
  const marks = fc.array(mark, { maxLength: 80, size: 'max' });
  const edits = fc.array(fc.tuple(fc.nat(80), fc.nat(2), fc.array(mark, { maxLength: 2 })), { minLength: 4 });
  fc.assert(
    fc.property(marks, edits, (first, changes) => {
      const canvas = new Canvas();
      const digest = canvasDigester(canvas);
      const drawing = [...first];
      for (const [at, removed, added] of changes) {
        drawing.splice(at % (drawing.length + 1), removed, ...added);
        canvas.redraw(() => {
          for (const { x, y, width, height, colour, shape } of drawing) {
            if (shape) canvas.stamp(shape, x, y, colour);
            else canvas.rect(x, y, width, height, colour);
          }
        });
        // A picture that nobody digests must not hide its changes from the next.
        if (at % 4 !== 0) expect(digest()).toBe(digestFrame('flat', painted(canvas)));
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});

test('a kept digest is given only for the same marks, however small the store', () => {
  // The two shapes have one size, so only their identity tells their marks apart.
  const shapes = [null, sprite('#. .#', 8), sprite('.# #.', 8)];
  const mark = fc.tuple(
    fc.constantFrom(...shapes),
    fc.constantFrom(0, 8),
    fc.constantFrom(0, 16, 24, 40),
    fc.nat(1),
    fc.constantFrom(4, 16),
  );
  const writeDigest = bandDigests(2, 6);
  const canvas = new Canvas();
  const into = new Int32Array(8);
  fc.assert(
    fc.property(fc.oneof(fc.array(mark, { maxLength: 2 }), fc.array(mark, { maxLength: 14 })), (marks) => {
      canvas.redraw(() => {
        for (const [shape, x, y, colour, height] of marks) {
          if (shape) canvas.stamp(shape, x, y, colour);
          else canvas.rect(x, y, 16, height, colour);
        }
      });
      for (const band of canvas.bands.slice(0, 3)) {
        writeDigest(band, into, 0);
        expect(Buffer.from(into.buffer).toString('hex')).toBe(hash('sha256', bandForm(band)));
      }
    }),
    { seed: 5, numRuns: 5000 },
  );
});
