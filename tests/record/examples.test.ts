import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.js';
import { newPath, played } from './support.js';

const example = (name) => join(ROOT, 'examples/agents', name);
const compiled = newPath('balloons.mjs');
buildSync({ entryPoints: [example('balloons.ts')], outfile: compiled });
const typescript = quote([process.execPath, compiled]);
const python = quote(['python3', example('balloons.py')]);

describe.concurrent('an agent that reads the pixels of balloons', () => {
  // At clock:20 an answer may take three quarters of a second and still hit, and a miss is not yet a loss.
  test.each([
    ['in TypeScript wins on a real clock', typescript, 'clock:20', 'won'],
    ['in Python wins on a real clock', python, 'clock:20', 'won'],
    ['loses on the clock when it is slowed', `${python} 700`, 'clock:60', 'lost'],
    ['wins in tick mode, slowed as much', `${python} 700`, 'ticks:20', 'won'],
  ])('%s, when it is isolated', async (_, agent, pace, outcome) => {
    const { episode } = await played({ agent, pace, games: ['balloons'], witnessed: true });
    expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome });
  });
});
