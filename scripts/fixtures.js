// Rebuilds fixtures/runs, byte for byte. An argument names another folder to build them in.
import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { arcade, keyFromSeed, record } from '../dist/index.js';

const folder = process.argv[2] ?? fileURLToPath(new URL('../fixtures/runs', import.meta.url));

// Anyone can make this key, so it proves nothing. Never list it in a trust file.
const key = keyFromSeed(hash('sha256', 'the public key of the tickproof fixtures', 'buffer'));

/** The arcade, with `solve(session, ticksPerTurn)` in place of the solvers of some games. */
function arcadeWith(solvers) {
  return {
    ...arcade,
    start(game, seed, limitTicks) {
      const session = arcade.start(game, seed, limitTicks);
      const own = session.solve.bind(session);
      if (solvers[game]) session.solve = (ticksPerTurn) => solvers[game](session, () => own(ticksPerTurn));
      return session;
    },
  };
}

const givesUpAt = (tick) => (session, solve) => (session.tick < tick ? solve() : []);

/** From that tick on, the game gets help that is never logged. */
const cheatsFrom = (tick) => (session, solve) => {
  if (session.tick < tick) return solve();
  for (const action of solve()) session.act(action);
  return [];
};

const runs = {
  clock60: {
    name: 'tiring-solver',
    solvers: { bricks: givesUpAt(600), lander: givesUpAt(240), rally: givesUpAt(900) },
  },
  disputed: { name: 'helped-solver', solvers: { bricks: cheatsFrom(600) } },
};

for (const [run, { name, solvers }] of Object.entries(runs)) {
  const out = join(folder, run);
  rmSync(out, { recursive: true, force: true });
  const id = hash('sha256', run).slice(0, 32);
  await record({ agent: 'builtin:solver', pace: 'clock:60', engine: arcadeWith(solvers), name, id, key, out });
  console.log(`Wrote ${out}`);
}
