import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import type { LiveEngine, Session } from '../../src/model/engine.js';
import { ROOT, tempDir } from '../support/cli.js';
import { type Episode, type Play, playEpisode, writeRun } from './evidence.js';
import { playedIn, sheetOf } from './sheets.js';

/** The game in `module/`, from which its evidence is made. With a higher `goal` it plays on where the real one ends. */
function climb(goal = 10, actions = ['wait', 'one', 'two']): LiveEngine {
  function start(game: string, seed: string, horizon: number): Session {
    let total = 0;
    const session = {
      tick: 0,
      score: 0,
      outcome: 'unfinished' as Session['outcome'],
      act(action: string) {
        total += Number(action);
      },
      step() {
        if (++session.tick >= horizon || total >= goal) session.outcome = 'finished';
      },
      frame: () => ({ width: 2, height: 1, rgb: Uint8Array.of(Number(seed), total, session.tick, 0, 0, 0) }),
      solve: () => ['2'],
      details: () => ({
        actions,
        metadata: game === 'crafter' ? { task_version: '3', engine_version: '1.0' } : {},
        result: { raw_score: total, score: Math.min(1, total / 10), steps: session.tick, metrics: {} },
      }),
    };
    return session;
  }
  return { name: 'ggbench', frameDigest: 'rgb', games: {}, start };
}

const played = (play: Play = {}) => playEpisode({ engine: climb(), game: 'doom-basic', horizon: 80, ...play });

function withModule(episodes: Episode[], fault = '') {
  vi.stubEnv('PYTHONPATH', join(ROOT, 'tests/ggbench/module'));
  vi.stubEnv('STAND_IN_FAULT', fault);
  return sheetOf(writeRun(tempDir(), episodes));
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['doom-basic', 'portable-v1', '1'],
  ['crafter', 'extended-v1', '3'],
])('%s replays through the Python module, under %s', async (game, rubric, version) => {
  const sheet = await withModule([played({ game }), played({ game, seed: 1001, failAt: 2 })]);
  expect(sheet.rubric?.name).toBe(rubric);
  expect(playedIn(sheet)).toMatchObject([
    { verdict: 'verified', counts: true, score: 1, rawScore: 10, ticks: 5, engine: { version } },
    { verdict: 'verified', counts: true, score: 0, rawScore: 4, ticks: 3 },
  ]);
});

test.each<[string, string, number, () => Episode]>([
  ['the frames of another seed', 'frame-differs', 0, () => ({ ...played(), frames: played({ seed: 7 }).frames })],
  ['steps after the end', 'outcome-differs', 5, () => played({ engine: climb(14) })],
  ['an early end', 'outcome-differs', 3, () => played({ engine: climb(6) })],
  [
    'an action of its own',
    'bad-input',
    0,
    () => played({ engine: climb(10, ['wait', 'one', 'two', 'three']), action: () => 3 }),
  ],
])('an episode with %s is rejected as %s', async (_, code, tick, make) => {
  expect(playedIn(await withModule([make()]))).toMatchObject([{ verdict: 'rejected', problems: [{ code, tick }] }]);
});

// The stand-in for Pillow fails on a real PNG, which shows whether a frame was decoded.
test.each([
  ['the very files that were recorded', (png) => png, 'verified'],
  ['one other file', (png, tick) => (tick === 3 ? Buffer.concat([png, Buffer.of(0)]) : png), 'unscored'],
])('where the module draws %s, only what differs is decoded', async (_, drawn, verdict) => {
  const [episode, folder] = [played(), tempDir()];
  for (const [tick, png] of episode.frames.entries()) writeFileSync(join(folder, `${tick}.png`), drawn(png, tick));
  expect(playedIn(await withModule([episode], `draws ${folder}`))).toMatchObject([{ verdict }]);
});

test.each([
  ['upgraded', 'crafter', 'engine-version'],
  ['old', 'crafter', 'engine-version'],
  ['no-vizdoom', 'doom-basic', 'engine-missing'],
  ['unstable', 'doom-basic', 'engine-unstable'],
])('where the module is %s, %s is unscored as %s', async (fault, game, code) => {
  expect(playedIn(await withModule([played({ game })], fault))).toMatchObject([
    { verdict: 'unscored', problems: [{ code }] },
  ]);
});

test.each([
  ['python3', 'github.com/DanielTea/generalgamebench'],
  ['/no/such/python', '--python PATH'],
])('with no module in %s, the 2D games verify and the others say how to install it', async (python, advice) => {
  vi.stubEnv('PYTHONPATH', '');
  const sheet = await sheetOf(writeRun(tempDir(), [playEpisode(), played()]), { python });
  expect(playedIn(sheet)).toMatchObject([
    { game: 'coin-run', verdict: 'verified' },
    { verdict: 'unscored', problems: [{ code: 'engine-missing', message: expect.stringContaining(advice) }] },
  ]);
});

test.each([
  ['says Install the research runtime; see environments/README.md', 'engine-missing', 'Install the research runtime.'],
  ['says Docker is required for this engine; see environments/README.md', 'engine-missing', 'Docker is required'],
  ['says Build the docker-stk image; see environments/docker-stk', 'engine-missing', 'Build the docker-stk image.'],
  ['says Game image does not match the pinned engine revision', 'engine-missing', 'pinned engine revision.'],
  ['rebuilt', 'engine-version', 'only on the Docker image that recorded it'],
])('a benchmark that is not set up (%s) gives advice', async (fault, code, advice) => {
  expect(playedIn(await withModule([played({ game: 'crafter' })], fault))).toMatchObject([
    { verdict: 'unscored', problems: [{ code, message: expect.stringContaining(advice) }] },
  ]);
});

test('a relative GGBENCH_ENV_ROOT is from the current folder', async () => {
  vi.stubEnv('GGBENCH_ENV_ROOT', relative('.', join(ROOT, 'tests/ggbench')));
  expect(playedIn(await withModule([played({ game: 'crafter' })], 'relocated'))[0].verdict).toBe('verified');
});
