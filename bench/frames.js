// Frames replayed and digested per CPU second, against SHA-256 of raw frames alone, on fresh seeds each time.
import { hash, randomBytes, randomInt } from 'node:crypto';
import { arcade, digestFrame } from '../dist/index.js';

const LIMIT_TICKS = 10_800;
const FRAMES = 10_000;
const KEYS = ['UP', 'DOWN', 'LEFT', 'RIGHT', 'SPACE', 'BACKSPACE', ...'AEIORST'];

const AGENTS = {
  solver: (session) => session.solve(3),
  random: () => [
    `${randomInt(2) ? 'press' : 'release'} ${randomInt(640)} ${randomInt(480)}`,
    `${randomInt(2) ? 'down' : 'up'} ${KEYS[randomInt(KEYS.length)]}`,
  ],
  idle: () => [],
};

function cpuSeconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** Plays whole episodes until they hold enough frames. An episode has a list of actions for each tick. */
function record(game, agent, atLeast) {
  const episodes = [];
  let frames = 0;
  while (frames < atLeast) {
    const seed = String(randomBytes(8).readBigUInt64BE());
    const session = arcade.start(game, seed, LIMIT_TICKS);
    const ticks = [];
    while (session.outcome === 'unfinished') {
      const actions = session.tick % 3 === 0 ? agent(session) : [];
      for (const action of actions) session.act(action);
      session.step();
      ticks.push(actions);
    }
    episodes.push({ game, seed, ticks });
    frames += ticks.length + 1;
  }
  return { episodes, frames };
}

function replay({ game, seed, ticks }) {
  const session = arcade.start(game, seed, LIMIT_TICKS);
  session.digest();
  for (const actions of ticks) {
    for (const action of actions) session.act(action);
    session.step();
    session.digest();
  }
}

const games = Object.keys(arcade.games);
const sample = arcade.start('rally', '0', LIMIT_TICKS).frame();
const rateOf = (work) => 500 / cpuSeconds(() => Array.from({ length: 500 }, work));
const rawRate = rateOf(() => hash('sha256', sample.rgb));
const plainRate = rateOf(() => digestFrame('flat', sample));

// One pass first, so that the first game is not charged for the compiler's work.
for (const game of games) record(game, AGENTS.solver, 2000).episodes.forEach(replay);

const row = (name, cells) => console.log(name.padEnd(12) + cells.map((cell) => cell.padStart(9)).join(''));
const times = (rate) => `${(rate / rawRate).toFixed(1)}x`;
console.log(`SHA-256 of raw frames: ${Math.round(rawRate)} frames per CPU second`);
console.log(`The flat digest from pixels: ${times(plainRate)}`);
console.log('Replay with a flat digest of every frame:');
row('', Object.keys(AGENTS));
const rates = games.map((game) => {
  const byAgent = Object.values(AGENTS).map((agent) => {
    const { episodes, frames } = record(game, agent, FRAMES);
    return frames / cpuSeconds(() => episodes.forEach(replay));
  });
  row(game, byAgent.map(times));
  return byAgent;
});
const columns = Object.keys(AGENTS).map((_, agent) => rates.map((byAgent) => byAgent[agent]));
// The suite's rate is for equally many frames of each game.
const overall = (column) => column.length / column.reduce((seconds, rate) => seconds + 1 / rate, 0);
row('suite', columns.map(overall).map(times));
row(
  'worst game',
  columns.map((column) => times(Math.min(...column))),
);
