import { on } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { Play } from '../../src/games/play.js';
import { readAction } from '../../src/model/actions.js';
import { loadGame } from '../../src/replay/catalog.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { SOCKET_PATH } from '../../src/web/play/protocol.js';
import { BIN, start, tempDir, until } from '../support/cli.js';

export const inputsIn = (out, id) => readFileSync(join(out, id, 'inputs.txt'), 'utf8');

/** Starts `tickproof play`, which is stopped with the test, and waits for its address. A concurrent test gives `atEnd`. */
export async function startPlay(args, out = join(tempDir(), 'run'), atEnd = onTestFinished) {
  const running = start(process.execPath, [
    BIN,
    'play',
    ...args,
    ...(args.includes('--gallery') ? [] : ['--out', out]),
  ]);
  atEnd(() => void running.child.kill('SIGKILL'));
  await until(() => running.out.stdout.includes('\n') || running.child.exitCode !== null, 'an address');
  expect(running.out.stdout, running.out.stderr).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\//);
  return { child: running.child, done: running.done, said: running.out, out, url: running.out.stdout.split('\n')[0] };
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const atTick = (page, tick) =>
  page.waitForFunction((n) => document.getElementById('tick')?.textContent === `${n}`, tick);

/** Presses Start, and waits until the game has the keyboard and a picture. */
export async function startGame(page) {
  await press(page, 'Start');
  await page.locator('canvas:focus').waitFor();
  await page.locator('.tick b').waitFor();
}

const BROWSER_KEYS = { SPACE: 'Space', UP: 'ArrowUp', DOWN: 'ArrowDown', LEFT: 'ArrowLeft', RIGHT: 'ArrowRight' };

/** Does an action with the browser's own keyboard and mouse. */
export async function perform(page, text, size = { width: 640, height: 480 }) {
  const { verb, key, button, x, y } = readAction(text);
  if (key) return page.keyboard[verb](BROWSER_KEYS[key] ?? key.toLowerCase());
  const box = await page.locator('canvas').boundingBox();
  await page.mouse.move(box.x + ((x + 0.5) * box.width) / size.width, box.y + ((y + 0.5) * box.height) / size.height);
  if (verb !== 'move') await page.mouse[verb === 'press' ? 'down' : 'up']({ button });
}

/** The solver's win: its actions in each turn, and the game at its end. */
export function solution(game, seed, ticks) {
  const play = new Play(loadGame(game), seed, 10_800);
  const turns = [];
  while (play.outcome === 'unfinished') {
    turns.push(play.solve(ticks));
    for (const action of turns.at(-1)) play.act(action);
    for (let tick = 0; tick < ticks; tick++) play.step();
  }
  return { turns, play };
}

/** In tick mode, lets turns pass only by F1. */
export async function playTurns(page, turns) {
  await page.getByLabel('A press takes a turn').uncheck();
  await page.locator('canvas').focus();
  for (const actions of turns) {
    for (const action of actions) await perform(page, action);
    await page.keyboard.press('F1');
  }
}

/** The RGB bytes of the game's canvas. */
export async function pixelsOf(page) {
  const base64 = await page.locator('canvas').evaluate((canvas) => canvas.toDataURL().split(',')[1]);
  const { default: sharp } = await import('sharp');
  return sharp(Buffer.from(base64, 'base64')).removeAlpha().raw().toBuffer();
}

/** The file of a frozen rubric with these games, and more rules for each that is of the arcade. */
export async function frozenRubric(games, seeds = ['0']) {
  const rules = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 10_800 };
  const entries = Object.entries(games).map(([game, more]) => [game, more.evidence ? more : { ...rules, ...more }]);
  const draft = { format: 'tickproof-rubric/1', name: 'few', version: '1', aggregate: 'sum', seeds };
  const file = join(tempDir(), 'rubric.json');
  await freezeAs({ ...draft, games: Object.fromEntries(entries) }, file);
  return file;
}

/** Does what the page does for a person who starts the one game, sees its first picture and gives up. */
export async function giveUpAt(url) {
  const socket = new WebSocket(url + SOCKET_PATH, { origin: new URL(url).origin });
  const send = (type) => socket.send(JSON.stringify({ type }));
  for await (const [data, isPicture] of on(socket, 'message', { close: ['close'] })) {
    if (isPicture) send('give-up');
    else if (JSON.parse(data).stage === 'ready') send('start');
  }
}
