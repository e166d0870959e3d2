// A run in each format, of the public game `maze` and of a held-out game with any name.
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ggbenchGames } from '../../src/formats/ggbench/games/index.js';
import { formatJson } from '../../src/model/json.js';
import { capture } from '../../src/record/capture/capture.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { playEpisode, writeRun } from '../ggbench/evidence.js';
import { minigamesRun, python } from '../minigames/support.js';
import { writeSave } from '../saves/support.js';
import { ROOT, tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';

export const ENGINES = { python, engines: { gymnasium: `'${python}' -B '${join(ROOT, 'tests/gymnasium/walk.py')}'` } };

/** Everything in the held-out game's rules that could be named after it is. */
export function rubricFor(open, secret, rulesOf, more = {}) {
  const heldOut = {
    ...rulesOf(secret),
    title: secret,
    tags: ['both', secret],
    heldOut: { alias: 'game-1', pair: open },
  };
  const games = { [open]: { ...rulesOf(open), tags: ['both'] }, [secret]: heldOut };
  return freezeRubric({ format: 'tickproof-rubric/1', name: 'duel', version: '1', aggregate: 'mean', games, ...more });
}

export const saveRules = (game) => ({
  evidence: 'saves',
  budgetSeconds: 100,
  files: { slot: { format: 'json', globs: [`${game}.json`] } },
  ladder: [{ name: `beat ${game}`, points: 100, when: { file: 'slot', path: '$.done', equals: true } }],
});

export const replayRules = (engine, version, limitTicks) => () => ({ evidence: 'replay', engine, version, limitTicks });

async function native(secret) {
  const rubric = await rubricFor('maze', secret, saveRules);
  const run = join(tempDir(), 'run');
  for (const [game, supersede] of [['maze'], [secret], ['maze', `That was ${secret}.json.`]]) {
    const saves = writeSave({ [`${game}.json`]: { done: true } });
    await capture({ rubric, game, out: run, key: KEY, saves, supersede });
  }
  return { rubric, run, open: 'maze', hidden: secret };
}

async function minigames(secret) {
  const rubric = await rubricFor('maze', secret, replayRules('minigames', '0.1.0', 10800));
  const run = minigamesRun({ outcomes: { maze: 'won', [secret]: 'lost' }, flags: ['--games', 'maze', secret] });
  return { rubric, run, open: 'maze', hidden: secret };
}

async function ggbench(secret) {
  const rubric = await rubricFor('coin-run', secret, replayRules('ggbench', '1', 4), { seeds: ['7'] });
  const engine = { ...ggbenchGames, start: (_, seed, limit) => ggbenchGames.start('dodge-lanes', seed, limit) };
  const episodes = [playEpisode({ seed: 7, horizon: 4 }), playEpisode({ game: secret, seed: 7, horizon: 4, engine })];
  return { rubric, run: writeRun(join(tempDir(), 'run'), episodes), open: 'coin-run-7', hidden: `${secret}-7` };
}

async function gymnasium(secret) {
  const rubric = await rubricFor('maze', secret, replayRules('gymnasium', '1.0', 50), { seeds: ['7'] });
  const run = join(tempDir(), 'run');
  const digest = (position) => hash('sha256', `7 ${position}`);
  for (const env of ['maze', secret]) {
    mkdirSync(join(run, `${env}-7`), { recursive: true });
    const write = (name, text) => writeFileSync(join(run, `${env}-7`, name), text);
    const setup = { env, seed: '7', kwargs: {}, maxEpisodeSteps: 50, version: '1.0', platform: 'here' };
    const step = (n) => ({
      step: n,
      action: 4,
      reward: 4,
      terminated: n === 3,
      truncated: false,
      digest: digest(4 * n),
    });
    write('setup.json', formatJson({ ...setup, digest: digest(0) }));
    write('steps.jsonl', [1, 2, 3].map((n) => `${JSON.stringify(step(n))}\n`).join(''));
    write('result.json', formatJson({ steps: 3, return: 12 }));
  }
  writeFileSync(
    join(run, 'gymnasium.json'),
    formatJson({ format: 'tickproof-gymnasium/1', id: 'one', agent: 'walker' }),
  );
  return { rubric, run, open: 'maze-7', hidden: `${secret}-7` };
}

/** Each gives the rubric, the run, and the folders of its public and its held-out episode. */
export const RUNS = { native, minigames, ggbench, gymnasium };
