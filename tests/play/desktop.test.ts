import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { INPUT_EVENTS } from '../../src/formats/native/layout.js';
import { browser } from '../../src/record/connections/browser/connection.js';
import { RUN_PAGE } from '../../src/record/connections/browser/pages.js';
import { Pictures } from '../../src/record/connections/browser/pictures.js';
import { Tab } from '../../src/record/connections/browser/tab.js';
import { keyOfKeysym, keysymOfKey } from '../../src/system/x11-keys.js';
import { keyName, NAMED_KEYS } from '../../src/web/play/keys.js';
import { servePages } from '../../src/web/serve-pages.js';
import { openPage } from '../support/browser.js';
import { ROOT, until, verifyJson } from '../support/cli.js';
import { frozenRubric, perform, pixelsOf, press, startGame, startPlay } from './support.js';

const SCREEN = { width: 333, height: 251 };
const PACE = { mode: 'clock', n: 60 };

/** Starts the page on a stand-in for another host's game. `actions` gathers what reaches it. */
async function onStandIn(differences) {
  const tab = new Tab();
  const server = await servePages({ files: new Map([RUN_PAGE]), onSocket: (socket) => tab.take(socket) });
  onTestFinished(() => server.close());
  tab.begin(
    { player: 'person', rubric: 'any', pace: PACE, hasGallery: false, games: [{ name: 'any', result: null }] },
    0,
  );
  const frame = { ...SCREEN, rgb: Uint8Array.from({ length: 333 * 251 * 3 }, (_, at) => at % 251) };
  const actions = [];
  const person = await browser.connect(tab, {
    game: 'any',
    instructions: 'Win.',
    pace: PACE,
    screen: SCREEN,
    ...differences,
  });
  const session = { act: (more) => actions.push(...more), watch: (listener) => listener(frame, 0) };
  void person.ready().then(() => person.play(session));
  const { page, errors } = await openPage(server.url);
  await startGame(page);
  /** What has come since the last call, once the last of it has. */
  async function upTo(last) {
    await expect.poll(() => actions.join('\n'), { timeout: 15_000 }).toMatch(last);
    return actions.splice(0);
  }
  return { page, errors, frame, upTo };
}

test('a desktop game of any size gets every key and button, the wheel and a locked pointer', async () => {
  const { page, errors, frame, upTo } = await onStandIn({ keys: null });
  expect((await pixelsOf(page)).equals(frame.rgb)).toBe(true);

  for (const key of ['Tab', 'F1', 'Control+s', 'Shift+Comma']) await page.keyboard.press(key);
  expect((await upTo(/up SHIFT/)).filter((action) => action.startsWith('down'))).toEqual(
    ['Tab', 'F1', 'Control_L', 'S', 'SHIFT', 'comma'].map((key) => `down ${key}`),
  );

  await perform(page, 'move 332 250', SCREEN);
  await page.mouse.wheel(0, -120);
  expect((await upTo(/scroll/)).at(-1)).toBe('scroll up 332 250');
  await perform(page, 'press 7 9', SCREEN);
  await page.mouse.down({ button: 'middle' });
  await page.mouse.up({ button: 'middle' });
  await page.mouse.move(0, 0);
  await page.mouse.up();
  expect(await upTo(/release 0 0/)).toEqual([
    'move 7 9',
    'press 7 9',
    'press middle 7 9',
    'release middle 7 9',
    'release 0 0',
  ]);

  await press(page, 'Lock the pointer');
  await page.waitForFunction(() => document.pointerLockElement);
  // A headless browser has no mouse of its own to move by a distance.
  await page.evaluate(() =>
    document.pointerLockElement.dispatchEvent(
      new PointerEvent('pointermove', { bubbles: true, movementX: 900, movementY: -4 }),
    ),
  );
  expect(await upTo(/move-by 900/)).toContain('move-by 900 -4');

  await page.keyboard.down('w');
  await page.keyboard.press('Control+Alt');
  expect(await upTo(/up Control_L/)).toEqual(['down W', 'down Control_L', 'up W', 'up Control_L']);
  expect([await page.evaluate(() => document.pointerLockElement), errors]).toEqual([null, []]);
});

test('a real program is played through the page, and its save is graded as a baseline', async () => {
  const screen = { width: 320, height: 240 };
  const rubric = await frozenRubric({
    points: {
      evidence: 'saves',
      budgetSeconds: 600,
      launch: [process.execPath, join(ROOT, 'tests/desktop/game.cjs')],
      screen: [screen.width, screen.height],
      brief: 'Press the space bar.',
      desktop: { read: [join(ROOT, 'tests/desktop'), join(ROOT, 'node_modules')] },
      files: { save: { format: 'json', globs: ['save.json'] } },
      ladder: [{ name: 'scored', points: 100, when: { file: 'save', path: '$.points', atLeast: 1 } }],
    },
  });
  const { url, out, done } = await startPlay(['--rubric', rubric]);
  const { page, errors } = await openPage(url);
  await startGame(page);
  expect(await page.innerText('main')).toMatch(/\d:\d\d left.*Press the space bar.*You have 10:00/s);
  // The screen is still, so no new picture comes between these.
  for (const action of ['press 50 60', 'release 50 60', 'move 200 100']) await perform(page, action, screen);
  const logged = () => readFileSync(join(out, 'points', INPUT_EVENTS), 'utf8');
  await expect.poll(logged, { timeout: 15_000 }).toMatch(/\b200\D+100\b/);
  const before = await pixelsOf(page);
  await page.keyboard.press('Space');
  await until(async () => !(await pixelsOf(page)).equals(before), 'a new picture');
  await press(page, 'Finish');
  await press(page, 'End this trial now?');
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('1 played') });
  await page.getByRole('status').getByText('played').waitFor();
  const { sheet } = await verifyJson([out, '--rubric', rubric]);
  expect([sheet.episodes, errors]).toMatchObject([[{ verdict: 'verified', origin: 'human', score: 1 }], []]);
});

test('a game that lists its actions shows them, and takes only their digits', async () => {
  const { page, upTo } = await onStandIn({ keys: [], actions: ['wait', 'jump'] });
  expect(await page.innerText('aside')).toMatch(/0 wait\s+1 jump/);
  for (const key of ['a', '2', '1']) await page.keyboard.press(key);
  expect((await upTo(/up 1/)).filter((action) => !action.startsWith('move'))).toEqual(['down 1', 'up 1']);
});

test('each key has the name that an X display gives it, on any layout', () => {
  const names = [...Object.values(NAMED_KEYS), keyName({ key: 'F11', code: 'F11' })];
  expect(names.map((name) => keyOfKeysym(keysymOfKey(name)))).toEqual(names);
  const typed = [
    { key: 'a', code: 'KeyQ' },
    { key: 'ф', code: 'KeyA' },
    { key: '!', code: 'Digit1' },
    { key: 'AudioVolumeUp', code: 'AudioVolumeUp' },
  ];
  expect(typed.map(keyName)).toEqual(['A', 'A', '1', undefined]);
});

test('a slow tab skips to the newest picture, and a picture that has not changed costs only its tick', () => {
  const pictures = new Pictures();
  const sent = [];
  pictures.sendTo((message) => sent.push([message.readUInt32BE(), message.length > 4]));
  const rgb = new Uint8Array(3);
  for (const [tick, shade] of [0, 0, 1, 2, 2].entries())
    pictures.show({ width: 1, height: 1, rgb: rgb.fill(shade) }, tick);
  pictures.seen();
  pictures.seen();
  expect(sent).toEqual([
    [0, true],
    [1, false],
    [4, true],
  ]);
});
