// Steps a second of each game's Gymnasium environment, against Atari's Tetris with the same frame skip.
// PYTHON names an interpreter that has gymnasium and ale-py. Arguments name games, for a longer run of just those.
import { fileURLToPath } from 'node:url';
import { measure } from './support/measure.js';

/** The least picture of the screen's shape that covers Atari's 160 by 210. */
const LEAST = [280, 210];
const DEFAULT = [320, 240];

const chosen = process.argv.slice(2);
const [STEPS, SIZES] = chosen.length > 0 ? [40_000, [LEAST, DEFAULT]] : [8000, [LEAST]];

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const command = [
  process.env.PYTHON ?? 'python3',
  '-B',
  path('support/steps.py'),
  JSON.stringify([STEPS, SIZES, chosen]),
];
const { stdout } = measure(command, { env: { PYTHONPATH: path('../adapters') } });
const games = stdout.trim().split('\n').map(JSON.parse);

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
for (const clock of ['cpu', 'wall']) {
  const atari = mean(games.map((each) => each.atari[clock]));
  console.log(`By ${clock} time, ALE/Tetris-v5 makes ${Math.round(1 / atari)} steps a second`);
  for (const [index, size] of SIZES.entries()) {
    const seconds = ({ ours }) => ours[index][clock];
    const overall = mean(games.map(seconds));
    const slowest = games.toSorted((a, b) => seconds(b) - seconds(a)).slice(0, 3);
    const worst = slowest.map((each) => `${each.game} ${(atari / seconds(each)).toFixed(1)}x`).join(', ');
    const suite = `${Math.round(1 / overall)} steps a second, ${(atari / overall).toFixed(1)}x`;
    console.log(`  ${size.join(' by ')}: ${suite}; slowest ${worst}`);
  }
}
