// An engine whose frames do not compress, so that no page can hold them all. Run as a program, it serves the protocol.
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';

export const SIDE = 128;

export const snowFrame = (tick) =>
  createHash('shake128', { outputLength: SIDE * SIDE * 3 })
    .update(`${tick}`)
    .digest();

export const snow = {
  name: 'snow',
  frameDigest: 'rgb',
  games: { storm: { version: '1', title: 'Storm', brief: 'Wait.', tags: [] } },
  start: (_game, _seed, limitTicks) => ({
    tick: 0,
    score: 0,
    get outcome() {
      return this.tick < limitTicks ? 'unfinished' : 'lost';
    },
    act() {},
    digest() {
      return createHash('sha256').update(`rgb ${SIDE} ${SIDE}\n`).update(snowFrame(this.tick)).digest('hex');
    },
    step() {
      this.tick++;
    },
    frame() {
      if (process.env.SNOW_BLIND) throw new Error('There is no display.');
      return { width: SIDE, height: SIDE, rgb: snowFrame(this.tick) };
    },
  }),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) await (await import('../../dist/index.js')).serveEngine(snow);
