import { expect, test } from 'vitest';
import { UsageError } from '../../../src/model/errors.js';
import { tryScreens } from '../../../src/screens/try-rules.js';
import { FOOTER, type Game, game, grade, HEADER, panel, play, screenshots, step } from '../clips.js';
import { sketch } from '../sketch.js';

const trial = ({ rules, screenshots }: Game) => tryScreens('cup', rules, screenshots);
const DIFFICULTIES = ['Easy', 'Normal', 'Hard', 'Very Hard', 'Insane'];

test.each([
  ['a campaign of 25 levels, from one screenshot', Array.from({ length: 25 }, (_, n) => `Level ${n + 1}`)],
  ['five difficulties', DIFFICULTIES],
  ['rungs that say they repeat', [null, null, null]],
])('%s passes the trial', async (_, lines) => {
  await expect(trial(await game(lines))).resolves.toBeUndefined();
});

test('screens with one header pass when their lines tell them apart, and a win on both pays once', async () => {
  const cup = await game(['Hard', 'Very Hard']);
  Object.assign(cup.screenshots, await screenshots({ 'harder.png': panel('YOU WIN', 'Very Hard') }));
  cup.rules.screens.harder = { like: 'harder.png', region: HEADER, text: 'YOU WIN', result: 'win' };
  Object.assign(cup.rules.ladder[1] ?? {}, { screen: 'harder' });
  await trial(cup);
  const script = ['Very Hard', 'Hard', 'Very Hard'].flatMap((line) => [
    step(play, 1.1),
    step(panel('YOU WIN', line), 0.5),
  ]);
  const { verdict, video } = await grade(await sketch([script]), cup);
  expect([verdict, video?.results.map(({ rung }) => rung)]).toEqual(['verified', [null, 'rung 1', 'rung 2']]);
});

const screen = (name: string, change: object) => (cup: Game) => Object.assign(cup.rules.screens[name] ?? {}, change);
const rung = (change: object) => (cup: Game) => Object.assign(cup.rules.ladder[1] ?? {}, change);
const shot = (name: string, drawing: string) => async (cup: Game) =>
  Object.assign(cup.screenshots, await screenshots({ [name]: drawing }));

test.each<[string, ((cup: Game) => unknown)[], RegExp]>([
  [
    'its header says something else',
    [screen('won', { text: 'VICTORY' })],
    /^cup: .*"won" cannot be read.* reads "YOU WIN"/,
  ],
  ['its region is bare', [screen('won', { region: FOOTER })], /has no words.*nothing there/s],
  ['its region cuts into its words', [screen('won', { region: [0.47, 0.12, 0.28, 0.2] })], /Make it larger/],
  ['its region holds more words', [screen('won', { region: [0.25, 0.12, 0.5, 0.34] })], /round them alone/],
  [
    'a rung reads both words and a number',
    [rung({ reads: { region: FOOTER, text: 'Hard', number: { above: 1 } } })],
    /must have one of/,
  ],
  [
    'a rung of a counter reads nothing',
    [screen('won', { result: 'progress' }), rung({ reads: undefined })],
    /whenever the counter/,
  ],
  [
    'a sample of digits has others in it',
    [screen('won', { digits: [{ like: 'won.png', region: HEADER, text: '12' }] })],
    /shows \d characters, not 2/,
  ],
  ['its region leaves the frame', [screen('won', { region: [0.25, 0.12, 0.8, 0.2] })], /leaves the frame/],
  ['its text is in another script', [screen('won', { text: 'Победа 1' })], /Only Latin.*as a picture/s],
  [
    'a screenshot is not a picture',
    [(cup) => Object.assign(cup.screenshots, { 'won.png': 'AAAA' })],
    /won.png is not a picture/,
  ],
  [
    'a win and a loss have one header',
    [screen('lost', { text: 'YOU WIN' }), shot('lost.png', panel('YOU WIN'))],
    /told apart/,
  ],
  [
    'the loss shows the header of the win',
    [screen('lost', { region: FOOTER }), shot('lost.png', panel('YOU WIN', '', 'YOU LOSE'))],
    /told apart/,
  ],
  [
    'the screenshot shows no line of any rung',
    [shot('won.png', panel('YOU WIN', 'Practice'))],
    /"rung 1" cannot be read.*"Practice"/,
  ],
  [
    'two rungs differ only in case',
    [(cup) => Object.assign(cup.rules.ladder[1]?.reads ?? {}, { text: 'EASY!' })],
    /same conditions/,
  ],
  ['a rung names a loss', [rung({ screen: 'lost' })], /Only a win or a counter pays/],
  ['a rung names no screen', [rung({ screen: 'toString' })], /the screens are: won, lost/],
])('a rubric is refused when %s', async (_, changes, message) => {
  const cup = await game(DIFFICULTIES.slice(0, 2));
  for (const change of changes) await change(cup);
  const error = await trial(cup).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.describe()).toMatch(message);
});
