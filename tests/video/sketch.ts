// A recording whose pictures come straight from their drawings. To start ffmpeg costs more than most scans do, so
// the tests of what a scan makes of its frames use this, and those of compression, sizes and decoding use `tape`.
import { writeFileSync } from 'node:fs';
import { remembered } from '../../src/model/collections.js';
import { enclose } from '../../src/model/region.js';
import { onPixels } from '../../src/screens/find/cutout.js';
import { cutPlane } from '../../src/screens/inspect.js';
import type { OpenFootage } from '../../src/screens/scan/footage.js';
import { samplerFor } from '../../src/screens/scan/sample.js';
import { crop } from '../../src/system/image.js';
import { ID } from '../../src/video/ebml.js';
import { chunkAt, frameOn } from '../../src/video/timeline.js';
import { drawingsOf, HEIGHT, pixelsOf, type Script, type Taped, tapeWith, WIDTH } from './clips.js';
import { clusterOf, fileOf, headOf, nest, number } from './matroska.js';

const SIZE = { width: WIDTH, height: HEIGHT };
const TRACK = Buffer.concat([
  number(ID.trackNumber, 1),
  number(ID.trackType, 1),
  nest(ID.codec, Buffer.from('V_VP8')),
  nest(ID.video, number(ID.width, WIDTH), number(ID.height, HEIGHT)),
]);

const frameOf = remembered(async (drawing: string) => ({ ...SIZE, rgb: await pixelsOf(drawing) }));

/** Its chunks have each frame's time, and no picture. It is sampled as tickproof's own recordings are. */
export async function sketch(scripts: Script[], { fps = 10 } = {}): Promise<Taped> {
  const chunks = scripts.map((script) => drawingsOf(script, fps));
  const write = (drawings: string[]) => async (path: string) => {
    const half = (n: number) => Math.floor((2 * n) / fps);
    const clusters = drawings.map((_, n) =>
      clusterOf(Math.round((1000 * n) / fps), half(n) > half(n - 1), Buffer.of(0)),
    );
    writeFileSync(path, fileOf([...headOf(TRACK), ...clusters]));
  };
  const open: OpenFootage = (_, timeline) => {
    function frameAt(timeMs: number) {
      const chunk = chunkAt(timeline, timeMs);
      return frameOf(chunks[timeline.indexOf(chunk)][chunk.times.indexOf(timeMs)]);
    }
    return {
      layoutOf: async () => SIZE,
      async *samples({ timeline, endMs }, screens) {
        const { take } = samplerFor(screens, SIZE);
        const sampleOf = remembered((frame) => take((part) => cutPlane(frame, part)));
        const keys = timeline.flatMap((chunk) => [...chunk.keys]).filter((ms) => ms < endMs);
        const times = [...new Set([...keys, frameOn(timeline, endMs - 1)])];
        yield Promise.all(times.map(async (ms) => [ms, sampleOf(await frameAt(ms))]));
      },
      async frames(timesMs, kept) {
        const window = onPixels(enclose(kept), SIZE);
        const cut = remembered((frame) => ({ part: crop(frame, window), window, thumbnail: frame }));
        return new Map(await Promise.all(timesMs.map(async (ms) => [ms, cut(await frameAt(ms))] as const)));
      },
      close: async () => {},
    };
  };
  return { ...(await tapeWith(chunks.map(write))), open };
}
