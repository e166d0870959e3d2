// An engine whose one game is won by lasting to the time limit, and lost at tick 20.
export const engine = {
  name: 'survival',
  frameDigest: 'rgb',
  games: { last: { version: '1', title: 'Last', brief: 'Stay alive.', tags: [] } },
  start: (_game, _seed, limitTicks) => ({
    tick: 0,
    outcome: 'unfinished',
    score: 0,
    act() {},
    step() {
      if (++this.tick === 20) this.outcome = 'lost';
      else if (this.tick >= limitTicks) [this.outcome, this.score] = ['won', 1];
    },
    frame: () => ({ width: 1, height: 1, rgb: new Uint8Array(3) }),
  }),
};

if (process.argv[2] === 'serve') await (await import('tickproof')).serveEngine(engine);
