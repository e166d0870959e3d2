import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verdictOf } from '../../src/model/problems.js';
import { editJson, editText, problemsOf, sheetOf } from '../support/runs.js';
import { comparingRubric, minigamesRun, playedIn, python, writeRecording } from './support.js';

const set = (file, fields) => (run) => editJson(join(run, file), (value) => Object.assign(value, fields));
const swap = (file, from, to) => (run) => editText(join(run, file), (text) => text.replace(from, to));
const remove = (file) => (run) => rmSync(join(run, file), { recursive: true });
const write = (file, text) => (run) => writeFileSync(join(run, file), text);
const all =
  (...edits) =>
  (run) => {
    for (const edit of edits) edit(run);
  };
const input = (from, to) => swap('maze/inputs.txt', from, to);
const relabel = (pace) => (run) =>
  editJson(join(run, 'config.json'), (config) => {
    config.pace = pace;
    config.command.splice(5, 2, ...`--${pace}`.split(':'));
  });
const claimWin = all(
  set('hex/result.json', { outcome: 'won' }),
  swap('hex/inputs.txt', 'over lost', 'over won'),
  set('summary.json', { passed: ['maze', 'hex'], failed: [], score: 2 }),
);
const [CLOCK, SLOW] = [{ pace: 'clock:60' }, { pace: 'clock:6' }];
const GAVE_UP = { outcomes: { maze: 'unfinished' } };

// biome-ignore format: a row for each edit
const REJECTED = [
  ['a loss claimed as a win in every file', {}, claimWin, 'outcome-differs', 'hex/result.json'],
  ['a loss claimed as a win in its result', {}, set('hex/result.json', { outcome: 'won' }), 'inconsistent', 'hex/result.json'],
  ['a win made quicker', {}, all(set('maze/result.json', { ticks: 601 }), input('won 602', 'won 601')), 'outcome-differs', 'maze/result.json'],
  ['a win past the time limit', {}, set('maze/result.json', { ticks: 10_801 }), 'malformed', 'maze/result.json'],
  ['a field given twice', {}, swap('hex/result.json', '{', '{"outcome": "won",'), 'malformed', 'hex/result.json'],
  ['a changed input', {}, input('SPACE', 'ESC'), 'outcome-differs', 'maze/result.json'],
  ['inputs that are gone', {}, remove('maze/inputs.txt'), 'file-missing', 'maze/inputs.txt'],
  ['inputs that are cut short', {}, input('over won 602\n', ''), 'malformed', 'maze/inputs.txt'],
  ["another game's folder", {}, (run) => cpSync(join(run, 'maze'), join(run, 'hex'), { recursive: true }), 'inconsistent', 'hex/result.json'],
  ['a result beside an error', {}, write('maze/error.txt', 'Traceback'), 'inconsistent', 'maze/result.json'],
  ['a raised score', {}, set('summary.json', { score: 2 }), 'inconsistent', 'summary.json'],
  ['a lowered total', {}, set('summary.json', { total: 1 }), 'inconsistent', 'summary.json'],
  ['a loss listed as passed', {}, set('summary.json', { passed: ['maze', 'hex'], failed: [], score: 2 }), 'inconsistent', 'summary.json'],
  ['a passed game that the run lacks', {}, set('summary.json', { passed: ['maze', 'ski'], score: 2 }), 'inconsistent', 'summary.json'],
  ['a deleted loss that the summary still has', {}, remove('hex'), 'inconsistent', 'summary.json'],
  ['an end before the start', {}, set('summary.json', { ended: '2026-03-01T09:00:00+00:00' }), 'timing-impossible', 'summary.json'],
  ['a start on no date', {}, set('config.json', { started: '2026-13-01T09:00:00+00:00' }), 'timing-impossible', 'config.json'],
  ['a config that is gone', {}, remove('config.json'), 'file-missing', 'config.json'],
  ['a config that is cut short', {}, write('config.json', '{'), 'malformed', 'config.json'],
  ['a relabelled agent', {}, set('config.json', { agent: 'other {task}' }), 'inconsistent', 'config.json'],
  ['a relabelled image', {}, set('config.json', { image: 'other' }), 'inconsistent', 'config.json'],
  ['a relabelled pace', {}, set('config.json', { pace: 'ticks:1' }), 'inconsistent', 'config.json'],
  ['a relabelled seed', { seed: '2', flags: ['--seed', '2'] }, swap('config.json', '"2"', '"0"'), 'inconsistent', 'maze/result.json'],
  ['a timeout on a clock', CLOCK, set('config.json', { idle_timeout: 5 }), 'inconsistent', 'config.json'],
  ['a list shorter than the command', { flags: ['--games', 'maze', 'hex'] }, set('config.json', { games: ['maze'] }), 'inconsistent', 'config.json'],
  ['tick mode passed off as a clock', {}, relabel('clock:60'), 'timing-impossible', 'maze/result.json'],
  ['a slow clock passed off as a fast one', SLOW, relabel('clock:60'), 'timing-impossible', 'maze/result.json'],
  ['clock:20 passed off as clock:60', { pace: 'clock:20' }, relabel('clock:60'), 'timing-impossible', 'maze/result.json'],
  ['ticks:3 passed off as ticks:6', {}, relabel('ticks:6'), 'pace-violated', 'maze/inputs.txt'],
  ['seconds too few for the clock', CLOCK, set('maze/result.json', { seconds: 9.5 }), 'timing-impossible', 'maze/result.json'],
  ['seconds beyond the whole run', CLOCK, set('maze/result.json', { seconds: 9999 }), 'timing-impossible', 'maze/result.json'],
  ['old results under a new config', {}, set('config.json', { started: '2026-03-01T10:10:00+00:00' }), 'timing-impossible', 'maze/result.json'],
  ['an unfinished game on a clock', GAVE_UP, relabel('clock:3'), 'inconsistent', 'maze/result.json'],
  ['an unfinished game in mid-turn', GAVE_UP, all(set('maze/result.json', { ticks: 8 }), input('unfinished 9', 'unfinished 8')), 'inconsistent', 'maze/result.json'],
  ['a timeout that was never set', GAVE_UP, set('maze/result.json', { stopped: 'idle-timeout' }), 'inconsistent', 'maze/result.json'],
  ['a win that was stopped', {}, set('maze/result.json', { stopped: 'agent-exited' }), 'inconsistent', 'maze/result.json'],
  ...['click 5 5', 'tap A', 'wait', 'move 5.5 5', 'move +5 5', 'press left 5 5', 'down a', 'DOWN A', 'down  A', 'down F1'].map((action) =>
    [`the input "${action}"`, CLOCK, input('down A', action), 'bad-input', 'maze/inputs.txt']),
  ['inputs out of order', CLOCK, input('0 down A', '4 down A'), 'malformed', 'maze/inputs.txt'],
  ['an input after the end', CLOCK, input('over', '602 up SPACE\nover'), 'inconsistent', 'maze/inputs.txt'],
  ['an input off the grid', {}, input('3 release', '4 release'), 'pace-violated', 'maze/inputs.txt'],
  ['two moves in a turn', {}, input('0 move', '0 move 1 1\n0 move'), 'pace-violated', 'maze/inputs.txt'],
  ['a move that goes nowhere', {}, input('3 up', '3 move 5 5\n3 up'), 'pace-violated', 'maze/inputs.txt'],
  ['keys out of their order', {}, input('0 down A', '0 down B\n0 down A'), 'pace-violated', 'maze/inputs.txt'],
  ['a key that goes down twice', {}, input('up A', 'down A'), 'pace-violated', 'maze/inputs.txt'],
  ['a button away from the pointer', {}, input('press 5 5', 'press 6 5'), 'pace-violated', 'maze/inputs.txt'],
  ['a recording in a run that made none', {}, write('maze/recording.mp4', ''), 'inconsistent', 'maze/result.json'],
];

test.each(REJECTED)('%s is rejected', async (_, made, edit, code, file) => {
  const run = minigamesRun(made);
  edit(run);
  expect(problemsOf(await sheetOf(run, { python }))).toContainEqual(expect.objectContaining({ code, file }));
  expect(verdictOf([{ code }])).toBe('rejected');
});

const shorten = all(set('config.json', { games: ['maze'] }), set('summary.json', { failed: [], total: 1 }));

test.each([
  ['a loss taken off the list', {}, shorten, 'not-played'],
  ['a loss taken off the list and deleted', {}, all(shorten, remove('hex')), 'not-played'],
  ['another version', {}, set('config.json', { version: '0.2.0' }), 'engine-version'],
  ['a clock that fell behind', CLOCK, set('hex/result.json', { seconds: 9 }), 'rules-differ'],
  ['a host that stalled for a minute', CLOCK, set('hex/result.json', { seconds: 61 }), 'rules-differ'],
  ['a late timeout', { config: { total_timeout: 10 } }, set('hex/result.json', { seconds: 60 }), 'rules-differ'],
])('%s is unscored', async (_, made, edit, code) => {
  const run = minigamesRun(made);
  edit(run);
  const sheet = await sheetOf(run, { python });
  const hex = sheet.episodes.find(({ game }) => game === 'hex');
  expect([hex.verdict, hex.problems[0].code, sheet.problems]).toEqual(['unscored', code, []]);
});

test('a game of the same name in the rubric of another engine is not replayed', async () => {
  const sheet = await sheetOf(minigamesRun(), { python, rubric: 'arcade' });
  expect(playedIn(sheet).maze.problems[0].code).toBe('rules-differ');
});

test('a recording must be there, whole, and of the length of its game', async () => {
  const run = minigamesRun({ outcomes: { hex: 'lost' }, flags: ['--rec'], config: { record: true } });
  const file = join(run, 'hex/recording.mp4');
  const found = async () => playedIn(await sheetOf(run, { python })).hex.problems.map(({ code }) => code);
  expect(await found()).toEqual(['evidence-missing']);
  writeRecording(file, 33);
  expect(await found()).toEqual([]);
  writeFileSync(file, readFileSync(file).subarray(0, -10));
  expect(await found()).toEqual(['video-damaged']);
  writeRecording(file, 32);
  expect(await found()).toEqual(['video-differs']);
});

test('a rubric can ask that each frame of a recording be compared with the replay', async () => {
  const run = minigamesRun({ outcomes: { hex: 'lost' }, flags: ['--record'], config: { record: true } });
  const options = { python, rubric: await comparingRubric() };
  writeRecording(join(run, 'hex/recording.mp4'), 33);
  expect(playedIn(await sheetOf(run, options)).hex).toMatchObject({
    problems: [],
    checks: expect.arrayContaining(['video']),
  });
  writeRecording(join(run, 'hex/recording.mp4'), 33, 'if(lt(N,20),N*6,0)');
  expect(playedIn(await sheetOf(run, options)).hex.problems).toMatchObject([{ code: 'video-differs', tick: 20 }]);
});
