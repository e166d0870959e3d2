import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { deriveRubric } from '../src/derive/derive-rubric.js';
import { parseAction } from '../src/games/actions.js';
import { applyAction, freshControls } from '../src/games/controls.js';
import { Play } from '../src/games/play.js';
import { loadGame } from '../src/replay/catalog.js';
import { GAMES, LIMIT } from '../tests/games/players.js';
import { ROOT, tempDir } from '../tests/support/cli.js';
import { editText, sheetOf } from '../tests/support/runs.js';
import { condaBin } from './support.js';

let python: string;
beforeAll(() => {
  python = join(condaBin('gymnasium>=1', 'ale-py', 'pygame'), 'python');
});

function inPython(name: string, ...args) {
  const env = { ...process.env, PYTHONPATH: join(ROOT, 'adapters') };
  const script = join(ROOT, 'conformance/gymnasium/arcade.py');
  return JSON.parse(execFileSync(python, ['-B', script, name], { env, input: JSON.stringify(args), encoding: 'utf8' }));
}

/** What the solver holds at each step of a win, where a key that it taps is held for one step and then let go. */
function winningSteps(game: string, seed: string, ticks: number) {
  const play = new Play(loadGame(game), seed, LIMIT);
  const steps = [];
  let held = [];
  let pointer = { x: 0, y: 0 };
  while (play.outcome === 'unfinished') {
    const controls = { ...freshControls(), held: new Set(held) };
    for (const action of play.solve(ticks)) applyAction(controls, parseAction(action));
    held = [...new Set([...controls.held, ...controls.pressed])];
    pointer = controls.pointer ?? pointer;
    play.hold({ hold: held, pointer });
    for (let tick = 0; tick < ticks; tick++) play.step();
    steps.push([held, pointer.x, pointer.y]);
  }
  return { steps, play };
}

test("every game passes Gymnasium's own checker, with no warning", () => {
  expect(inPython('check')).toEqual(GAMES);
});

test('wins by arrows, typing, clicks and drags are rewarded, and verify with a full score', async () => {
  const [run, rubric] = [join(tempDir(), 'run'), join(tempDir(), 'rubric.json')];
  const games = ['barn', 'glider', 'lasso', 'mines'];
  for (const game of games) {
    const { steps, play } = winningSteps(game, '18446744073709551615', 4);
    const ending = { outcome: 'won', tick: play.tick, reward: 1, terminated: true };
    expect(inPython('follow', run, game, '18446744073709551615', steps, {})).toMatchObject(ending);
  }
  await deriveRubric(run, rubric, { python });
  const sheet = await sheetOf(run, { python, rubric });
  expect(sheet).toMatchObject({ score: 100, episodes: games.map(() => ({ verdict: 'verified', score: 1 })) });

  const lasso = readdirSync(run).find((name) => name.includes('Lasso'));
  editText(join(run, lasso, 'steps.jsonl'), (text) => text.replace(/("step": 2, "action": \[)0/, '$11'));
  expect((await sheetOf(run, { python, rubric })).episodes[2]).toMatchObject({ verdict: 'rejected' });
});

test("at the screen's size the picture is the arcade's frame, and other settings reach a derived rubric", async () => {
  const [run, rubric] = [join(tempDir(), 'run'), join(tempDir(), 'rubric.json')];
  const { steps, play } = winningSteps('skewer', '7', 6);
  const { picture } = inPython('follow', run, 'skewer', '7', steps, { width: 640, height: 480, ticks_per_step: 6 });
  expect(picture).toBe(hash('sha256', play.frame().rgb));
  await deriveRubric(run, rubric, { python });
  expect((await sheetOf(run, { python, rubric })).score).toBe(100);
});

test('vectors in one process and in several agree, and their episodes verify', async () => {
  const runs = tempDir();
  const { sync, async } = inPython('vectors', runs);
  expect(sync.shape).toEqual([3, 240, 320, 3]);
  expect(new Set(sync.digests).size).toBe(3);
  expect(async).toEqual(sync);
  const { episodes } = await sheetOf(join(runs, 'async'), { python });
  expect(episodes.length).toBeGreaterThan(3);
  expect(new Set(episodes.map(({ verdict }) => verdict))).toEqual(new Set(['verified']));
});

test('a wrong setting, seed or action is refused, and a reset brings back a process that died', () => {
  expect(inPython('refusals')).toEqual(
    [
      'width must be a whole number from 1 to 640',
      'ticks_per_step must be a whole number',
      'seed must be a whole number',
      ...Array(4).fill('is not in the action space'),
      'process has ended',
      'ResetNeeded',
    ].map((words) => expect.stringContaining(words)),
  );
});
