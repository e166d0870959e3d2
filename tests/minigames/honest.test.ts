import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deriveRubric } from '../../src/derive/derive-rubric.js';
import { loadRubric } from '../../src/rubric/find.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { openEpisode } from '../../src/verify/open-episode.js';
import { ROOT, tempDir, verifyJson } from '../support/cli.js';
import { editJson, filesIn, sheetOf } from '../support/runs.js';
import { minigamesRun, playedIn, python, STAND_IN } from './support.js';

const check = (run, options = {}) => sheetOf(run, { python, ...options });
const verdicts = (sheet) => Object.values(playedIn(sheet)).map(({ game, verdict, score }) => [game, verdict, score]);
const WON_AND_LOST = [
  ['hex', 'verified', 0],
  ['maze', 'verified', 1],
];

async function derived(run) {
  const rubric = join(tempDir(), 'rubric.json');
  await deriveRubric(run, rubric, { python });
  return rubric;
}

test('a whole run scores out of 70 with nothing drawn, and its sheet is the same on any number of threads', async () => {
  const games = Object.keys(loadRubric('minigames').rubric.games);
  const run = minigamesRun({ outcomes: Object.fromEntries(games.map((game, n) => [game, n % 7 ? 'lost' : 'won'])) });
  const { code, sheet } = await verifyJson([run, '--jobs', '2', '--python', python], {
    env: { PYTHONPATH: STAND_IN, MAY_NOT_DRAW: '1' },
  });
  expect([code, sheet.score, sheet.outOf, sheet.trust, sheet.pace]).toEqual([0, 10, 70, 'unsigned', 'ticks:3']);
  expect(sheet.games.every(({ tags }) => tags.length >= 2)).toBe(true);
  expect(await check(run)).toEqual(sheet);
  expect(existsSync(join(ROOT, 'adapters/__pycache__'))).toBe(false);
});

test('an unfinished game is a verified 0, and a game with no result is unscored', async () => {
  const run = minigamesRun({ outcomes: { maze: 'won', hex: 'unfinished', jam: 'error', ski: 'error' } });
  rmSync(join(run, 'ski'), { recursive: true });
  const sheet = await check(run, { rubric: await derived(run) });
  expect(verdicts(sheet)).toEqual([
    ['hex', 'verified', 0],
    ['jam', 'unscored', null],
    ['maze', 'verified', 1],
    ['ski', 'unscored', null],
  ]);
  expect([sheet.score, sheet.problems]).toEqual([null, []]);
  expect(playedIn(sheet).hex).toMatchObject({ ended: { how: 'agent-exited' }, activity: { inputs: 5 }, ticks: 9 });
});

test.each(['clock:60', 'clock:6', 'ticks:1'])(
  'a few games at %s have a score only under a derived rubric',
  async (pace) => {
    const run = minigamesRun({ pace });
    const sheet = await check(run);
    expect([verdicts(sheet), sheet.score]).toEqual([WON_AND_LOST, null]);
    expect(await check(run, { rubric: await derived(run) })).toMatchObject({ score: 1, outOf: 2 });
  },
);

test.each([
  [601, 0, 'verified'],
  [602, 1, 'verified'],
  [10_801, 1, 'unscored'],
])(
  'under a limit of %i, a win at tick 602 scores %i and a game that ran out of time is %s',
  async (limit, score, verdict) => {
    const run = minigamesRun();
    writeFileSync(join(run, 'hex/inputs.txt'), 'over lost 10800\n');
    editJson(join(run, 'hex/result.json'), (result) => Object.assign(result, { ticks: 10_800 }));
    const rubric = await derived(run);
    editJson(rubric, ({ games }) => {
      for (const game of ['maze', 'hex']) games[game].limitTicks = limit;
    });
    await freezeRubric(rubric);
    expect(playedIn(await check(run, { rubric }))).toMatchObject({ maze: { score }, hex: { verdict } });
  },
);

test('CRLF and a byte order mark change nothing on the sheet', async () => {
  const run = minigamesRun();
  const clean = await check(run);
  for (const file of filesIn(run))
    writeFileSync(join(run, file), `\ufeff${readFileSync(join(run, file), 'utf8').replaceAll('\n', '\r\n')}`);
  expect(await check(run)).toEqual(clean);
});

test('a 64-bit seed reaches the engine with its last digit', async () => {
  const at = (seed, typed = seed) => check(minigamesRun({ seed, flags: [`--se=${typed}`], outcomes: { maze: 'won' } }));
  expect(playedIn(await at('18446744073709551614')).maze).toMatchObject({ verdict: 'verified', counts: false });
  expect(playedIn(await at('18446744073709551615')).maze.problems[0].code).toBe('outcome-differs');
  expect(playedIn(await at('18446744073709551612', '18446744073709551614')).maze.problems[0].code).toBe('inconsistent');
});

test('a run that crashed, and one that was resumed, verify and say so', async () => {
  const run = minigamesRun();
  const before = await check(run);
  editJson(join(run, 'config.json'), ({ resumed }) => resumed.push('2026-03-01T10:05:00+00:00'));
  const resumed = await check(run);
  expect([resumed.episodes, resumed.notes[0]]).toEqual([before.episodes, expect.stringContaining('resumed once')]);
  rmSync(join(run, 'summary.json'));
  writeFileSync(join(run, 'summary.json.partway'), '{"end');
  const crashed = await check(run);
  expect([crashed.episodes, crashed.problems]).toEqual([before.episodes, []]);
  expect(crashed.notes[1]).toContain('no summary.json');
});

test('a clock takes what tick mode never records', async () => {
  const run = minigamesRun({ pace: 'clock:60' });
  const busy = '1 move 5 5\n1 move 5 5\n1 press -3 500\n1 release -3 500\n2 down B\n2 down B\n';
  writeFileSync(join(run, 'hex/inputs.txt'), `${busy}${'9 move 1 1\n'.repeat(2000)}30 down ESC\nover lost 32\n`);
  expect(verdicts(await check(run))).toEqual(WON_AND_LOST);
});

test("one game's folder is checked alone, and two runs of the same inputs have different digests", async () => {
  const { maze, hex } = playedIn(await check(join(minigamesRun(), 'maze')));
  expect([maze.verdict, hex.problems[0].code]).toEqual(['verified', 'not-checked']);
  const later = await check(minigamesRun({ config: { started: '2026-03-01T10:00:01+00:00' } }));
  expect(playedIn(later).maze.evidence).not.toBe(maze.evidence);
});

test.each([
  ['no module', { PYTHONPATH: '' }, python, 'pip install'],
  ['no Python', {}, 'no-such-python', '--python PATH'],
])('with %s the episodes are unscored, and the message says what to install', async (_, env, program, advice) => {
  const { code, sheet } = await verifyJson([minigamesRun(), '--python', program], { env });
  expect(code).toBe(3);
  expect(playedIn(sheet).maze.problems).toEqual([{ code: 'engine-missing', message: expect.stringContaining(advice) }]);
});

test('a module with no version, on a relative path, is enough', async () => {
  const folder = tempDir();
  copyFileSync(join(STAND_IN, 'minigames.py'), join(folder, 'minigames.py'));
  const where = { cwd: tempDir(), env: { PYTHONPATH: join('..', folder.split('/').at(-1)) } };
  const { sheet } = await verifyJson([minigamesRun(), '--python', python, '--jobs', '1'], where);
  expect(playedIn(sheet).maze).toMatchObject({ verdict: 'verified', engine: { version: 'unknown' } });
});

test('a game that the module does not have is unscored', async () => {
  const sheet = await check(minigamesRun({ outcomes: { 'unheard-of': 'won' } }));
  expect(playedIn(sheet)['unheard-of'].problems[0].code).toBe('engine-missing');
});

test('Python imports nothing from the current folder, which may be the evidence', async () => {
  const run = minigamesRun();
  for (const module of ['minigames', 'json', 'sitecustomize']) writeFileSync(join(run, `${module}.py`), 'exit(7)\n');
  const where = { cwd: run, env: { PYTHONPATH: `:.:${STAND_IN}` } };
  expect(verdicts((await verifyJson(['.', '--python', python, '--jobs', '1'], where)).sheet)).toEqual(WON_AND_LOST);
});

test('an audit gets the frames that it asks for, up to the last', async () => {
  const open = await openEpisode(minigamesRun(), 'hex', { python });
  const { engine, request } = await open.format.playback(open.context);
  const shades = [];
  const each = (tick, { rgb }) => void shades.push([tick, rgb[0]]);
  await (await open.context.engine(engine)).replay(request, { frames: { from: 26, to: 99, every: 3, each } });
  await open.close();
  expect(shades).toEqual([26, 29, 32].map((tick) => [tick, tick * 6]));
});
