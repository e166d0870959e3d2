import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.js';
import { newPath, playedHere, shortRubric } from './support.js';

const example = (name) => join(ROOT, 'examples/agents', name);
const compiled = newPath('balloons.mjs');
buildSync({ entryPoints: [example('balloons.ts')], outfile: compiled });
const typescript = quote([process.execPath, compiled]);
const python = quote(['python3', example('balloons.py')]);

/** Twelve balloons take 240 ticks where each turn of 20 pops one. */
const tight = await shortRubric({ games: { balloons: {} }, limitTicks: 250 });

describe.concurrent('an isolated agent that reads the pixels of balloons', () => {
  // At clock:40 an answer may take 0.4 s and still hit, and a miss is not yet a loss.
  test.each([
    ['in TypeScript wins', typescript, { pace: 'ticks:20' }, 'won'],
    ['in Python wins on a real clock', `${python} 50`, { pace: 'clock:40' }, 'won'],
    ['loses on the clock when it is slowed', `${python} 400`, { pace: 'clock:60', rubric: tight }, 'lost'],
    ['wins in tick mode, slowed as much', `${python} 400`, { pace: 'ticks:20', rubric: tight }, 'won'],
  ])('%s', async (_, agent, terms, outcome) => {
    const { episode } = await playedHere({ agent, ...terms, games: ['balloons'], witnessed: true });
    expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome });
  });
});
