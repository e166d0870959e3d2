import { join } from 'node:path';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { verify } from '../../src/verify/verify.js';
import { ROOT } from '../support/cli.js';
import { KEY } from '../support/runs.js';
import { newPath, shortRubric } from './support.js';
import { engine } from './survival.mjs';

const engines = { survival: quote([process.execPath, join(ROOT, 'tests/record/survival.mjs'), 'serve']) };
const limited = (limitTicks) =>
  shortRubric({ games: { last: { engine: 'survival', frameDigest: 'rgb' } }, limitTicks });

test.concurrent.each([
  [1, 40, { verdict: 'unscored', outcome: 'won', score: null, problems: [{ code: 'rules-differ' }] }],
  [30, 40, { verdict: 'verified', outcome: 'lost', score: 0 }],
  [30, 10, { verdict: 'verified', score: 1 }],
])('where lasting wins, a game played to %i ticks gets what the limit of %i gives', async (played, ruled, expected) => {
  const terms = { engine, rubric: await limited(played), pace: 'ticks:1', key: KEY, out: newPath() };
  const { out } = await record({ agent: () => ['wait'], ...terms });
  const { sheet } = await verify(out, { rubric: await limited(ruled), engines, jobs: 1 });
  expect(sheet.episodes[0]).toMatchObject(expected);
});
