import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { deriveRubric } from '../src/derive/derive-rubric.js';
import { openEpisode } from '../src/verify/open-episode.js';
import { ROOT, tempDir } from '../tests/support/cli.js';
import { copyOf, editText, sheetOf } from '../tests/support/runs.js';
import { condaBin } from './support.js';

const [runs, scripts] = [tempDir(), join(ROOT, 'conformance/gymnasium')];
let python: string;
let recorded: { returns: Record<string, number[]>; refusals: string[]; platforms: string[] };

beforeAll(() => {
  python = join(condaBin('gymnasium>=1', 'ale-py', 'pygame'), 'python');
  const env = { ...process.env, PYTHONPATH: [join(ROOT, 'adapters'), scripts].join(delimiter) };
  const printed = execFileSync(python, ['-B', join(scripts, 'record.py'), runs], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  recorded = JSON.parse(printed);
  Object.assign(process.env, { PYTHONPATH: scripts, TICKPROOF_GYMNASIUM_MODULES: 'every_space' });
});

const REAL = ['CartPole-v1', 'FrozenLake-v1', 'ALE/Tetris-v5'];

test.each([...REAL, 'Pendulum-v1', 'Blackjack-v1', 'Echo-v0'])(
  'a run of %s verifies, with its returns',
  async (name) => {
    const { episodes } = await sheetOf(join(runs, name), { python });
    expect(episodes).toMatchObject(
      ['5', '6'].map((seed, n) => ({
        game: name,
        seed,
        problems: [],
        verdict: 'verified',
        rawScore: recorded.returns[name][n],
      })),
    );
  },
);

test.each(REAL)('one changed action in %s is rejected at its step', async (name) => {
  const run = copyOf(join(runs, name));
  const other = (_, head, action) => head + (action === '0' ? 1 : 0);
  editText(join(run, readdirSync(run).sort()[0], 'steps.jsonl'), (text) =>
    text.replace(/("step": 2, "action": )(\d+)/, other),
  );
  expect((await sheetOf(run, { python })).episodes).toMatchObject([
    { verdict: 'rejected', problems: [{ code: 'frame-differs', tick: 2 }] },
    { verdict: 'verified' },
  ]);
});

test('a derived rubric scores CartPole against its registered threshold', async () => {
  const [run, rubric] = [join(runs, 'CartPole-v1'), join(tempDir(), 'rubric.json')];
  await deriveRubric(run, rubric, { python });
  const [first, second] = recorded.returns['CartPole-v1'];
  expect((await sheetOf(run, { python, rubric })).score).toBeCloseTo((100 * (first + second)) / 2 / 475, 2);
});

test('a derived rubric ranks the episodes of Pendulum, whose returns are all negative', async () => {
  const [run, rubric] = [join(runs, 'Pendulum-v1'), join(tempDir(), 'rubric.json')];
  await deriveRubric(run, rubric, { python });
  const [first, second] = (await sheetOf(run, { python, rubric })).episodes;
  expect(Math.min(first.score, second.score)).toBeGreaterThan(0);
  expect(Math.sign(first.score - second.score)).toBe(Math.sign(first.rawScore - second.rawScore));
});

test('a lake that is not slippery needs a rubric that says so, and cannot pass as the registered one', async () => {
  const [run, rubric] = [copyOf(join(runs, 'dry')), join(tempDir(), 'rubric.json')];
  const verdict = async (options = {}) => (await sheetOf(run, { python, ...options })).episodes[0].verdict;
  await deriveRubric(run, rubric, { python });
  expect([await verdict(), await verdict({ rubric })]).toEqual(['unscored', 'verified']);
  editText(join(run, 'FrozenLake-v1-5/setup.json'), (text) => text.replace('"is_slippery": false', ''));
  expect(await verdict()).toBe('rejected');
});

test('a map by name and a kind of observation reach a derived rubric', async () => {
  const [run, rubric] = [join(runs, 'kwargs'), join(tempDir(), 'rubric.json')];
  await deriveRubric(run, rubric, { python });
  expect((await sheetOf(run, { python, rubric })).episodes).toMatchObject(Array(3).fill({ verdict: 'verified' }));
});

test('the environments of a vector share a folder, and each episode gets a seed of its own', async () => {
  const { episodes } = await sheetOf(join(runs, 'vector'), { python });
  expect(episodes.length).toBeGreaterThan(6);
  expect(episodes).toMatchObject(
    readdirSync(join(runs, 'vector'))
      .slice(1)
      .map(() => ({ verdict: 'verified' })),
  );
});

test("the platform names the version of an environment's own simulator, and of no other", () => {
  expect(recorded.platforms[1]).toMatch(/ numpy-\d+\.\d+$/);
  expect(recorded.platforms[0]).toBe(`${recorded.platforms[1]} mujoco-3.1.0`);
});

test("eight episodes of BipedalWalker-v3, whose world outlasts a reset, verify when recorded by the manual's program", async () => {
  const [python, cwd] = [join(condaBin('gymnasium>=1', 'box2d-py', 'pygame'), 'python'), tempDir()];
  const [, example] = /```python\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/reference/gymnasium.md'), 'utf8'));
  const program = example.replace('CartPole-v1', 'BipedalWalker-v3').replace('range(5)', 'range(8)');
  execFileSync(python, ['-B', '-c', program], { cwd, env: { ...process.env, PYTHONPATH: join(ROOT, 'adapters') } });
  vi.stubEnv('TICKPROOF_GYMNASIUM_MODULES', '');
  const { episodes } = await sheetOf(join(cwd, 'runs/mine'), { python }).finally(vi.unstubAllEnvs);
  expect(episodes).toMatchObject(Array(8).fill({ game: 'BipedalWalker-v3', verdict: 'verified' }));
});

test('an agent that leaves in mid-episode is a verified 0', async () => {
  expect((await sheetOf(join(runs, 'left'), { python })).episodes).toMatchObject([
    { seed: '18446744073709551615', verdict: 'verified', outcome: 'unfinished', ticks: 3, score: 0 },
  ]);
});

test('the recorder refuses what could not be verified, and never writes over an episode', () => {
  const causes = ['TransformReward outside it', 'recorded already', 'not in the action space', 'as JSON', 'float()'];
  causes.push('Shared-v0 plays differently', 'Global-v0 plays differently');
  expect(recorded.refusals).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test.each([
  ['CartPole-v1', 600, 400],
  ['ALE/Tetris-v5', 160, 210],
])('an audit of %s gets its frames', async (name, width, height) => {
  const open = await openEpisode(join(runs, name), `${name.replace('/', '_')}-5`, { python });
  const { engine, request } = await open.format.playback(open.context);
  const seen = [];
  const each = (tick, frame) => void seen.push([tick, frame.width, frame.height, new Set(frame.rgb).size > 1]);
  await (await open.context.engine(engine)).replay(request, { frames: { from: 2, to: 3, each } });
  await open.close();
  expect(seen).toEqual([2, 3].map((tick) => [tick, width, height, true]));
});
