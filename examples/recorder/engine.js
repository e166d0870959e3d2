// A benchmark's own engine, with one game: walk along a corridor to the green square.
const LENGTH = 16;

/** @type {import('tickproof').LiveEngine} */
export const engine = {
  name: 'corridor',
  frameDigest: 'rgb',
  games: {
    walk: { version: '1', title: 'Walk', brief: 'Reach the green pixel with "left" and "right".', tags: [] },
  },
  start(_game, seed, limitTicks) {
    const goal = 1 + Number(BigInt(seed) % BigInt(LENGTH - 1));
    let [at, way] = [0, 0];
    return {
      tick: 0,
      outcome: 'unfinished',
      score: 0,
      act(action) {
        if (action !== 'left' && action !== 'right') throw new Error(`"${action}" is neither left nor right.`);
        way = action === 'left' ? -1 : 1;
      },
      step() {
        [at, way] = [Math.max(at + way, 0), 0];
        this.tick++;
        if (at === goal) [this.outcome, this.score] = ['won', 1];
        else if (this.tick >= limitTicks) this.outcome = 'lost';
      },
      frame() {
        const rgb = new Uint8Array(LENGTH * 3);
        rgb[goal * 3 + 1] = 255;
        rgb[at * 3] = 255;
        return { width: LENGTH, height: 1, rgb };
      },
    };
  },
};
