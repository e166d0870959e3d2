import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { INPUT_EVENTS } from '../../src/formats/native/layout.js';
import { Play } from '../../src/games/play.js';
import { joinSheets, play, publishSite, record } from '../../src/index.js';
import { browser } from '../../src/record/connections/browser/connection.js';
import { RUN_PAGE } from '../../src/record/connections/browser/pages.js';
import { Pictures } from '../../src/record/connections/browser/pictures.js';
import { Tab } from '../../src/record/connections/browser/tab.js';
import { loadGame } from '../../src/replay/catalog.js';
import { deferred } from '../../src/system/within.js';
import { keyOfKeysym, keysymOfKey } from '../../src/system/x11-keys.js';
import { keyName, NAMED_KEYS } from '../../src/web/play/keys.js';
import { servePages } from '../../src/web/serve-pages.js';
import { rubricOf, standIn } from '../desktop/support.js';
import { keyFile, newPath, QUICK_KEY, sheetOf } from '../record/support.js';
import { openPage, PHONE } from '../support/browser.js';
import { tempDir, tickproof, until } from '../support/cli.js';
import { readJson } from '../support/runs.js';
import { expectNoFault } from './faults.js';
import {
  atTick,
  frozenRubric,
  giveUpAt,
  inputsIn,
  perform,
  pixelsOf,
  playTurns,
  press,
  solution,
  startGame,
  startPlay,
} from './support.js';

/** Lets a person play a run of this process, which the test must bring to its end. */
async function playHere(options) {
  const [out, ready, notices] = [options.out ?? newPath(), deferred<string>(), []];
  const onNotice = (notice) => notices.push(notice);
  const done = play({ out, key: QUICK_KEY, onReady: ready.resolve, onNotice, ...options });
  return { out, done, notices, url: await Promise.race([ready.promise, done]) };
}

const giveUp = async (page) => {
  await press(page, 'Give up');
  await press(page, 'Give up and score 0?');
};
const verdictsOf = ({ episodes }) => episodes.map(({ verdict, outcome, origin }) => `${verdict} ${outcome} ${origin}`);
const keyLines = (log) => log.split('\n').filter((line) => /down|up/.test(line));

describe('a person in a browser', () => {
  test('wins one game by keys and one by pointer, and the run is a baseline with no rank', async () => {
    const rubric = await frozenRubric({ anagram: {}, lamps: {} });
    const { url, out, done } = await playHere({ pace: 'ticks:30', rubric, name: '<b>Ada</b>' });
    const { page, errors, requests } = await openPage(url);
    for (const game of ['anagram', 'lamps']) {
      await page.getByText(loadGame(game).brief).waitFor();
      await startGame(page);
      const { turns, play } = solution(game, '0', 30);
      await playTurns(page, turns);
      await page.getByRole('status').getByText('won', { exact: true }).waitFor();
      expect((await pixelsOf(page)).equals(play.frame().rgb)).toBe(true);
      if (game === 'anagram') await press(page, 'Next game');
    }
    await done;
    expect(await page.innerText('main')).toMatch(/<b>Ada<\/b>.*The run is sealed. You won 2 of 2 games/s);
    expect([errors, requests]).toEqual([[], []]);

    const sheet = await sheetOf(out, rubric);
    expect(verdictsOf(sheet)).toEqual(['verified won human', 'verified won human']);
    expect(sheet.latency).toBeNull();
    const joined = joinSheets([{ sheet, verifier: null }]);
    expect(joined.report.boards).toMatchObject([{ class: 'human', runs: [{ score: 2, rank: null }] }]);
    const site = tempDir();
    const published = await publishSite(joined, site, { evidence: [out], rubrics: [rubric], jobs: 1 });
    expect(published).toMatchObject({ replays: 2 });
    expect(readFileSync(join(site, 'index.html'), 'utf8')).toMatch(/Baselines.*Ada.*human baseline/s);
  });

  test('wins on a clock, which waits for Start and runs on while the tab is closed, and the run has video', async () => {
    const rubric = await frozenRubric({ lamps: {} });
    const { url, out, done, notices } = await playHere({ pace: 'clock:15', rubric, video: true });
    const { page } = await openPage(url);
    await page.getByText('Ready?').waitFor();
    expect((await pixelsOf(page)).every((byte) => byte === 0)).toBe(true);
    await startGame(page);
    const tickNow = async () => Number(await page.textContent('#tick'));
    const isPast = (tick) =>
      Number(document.getElementById('tick')?.textContent) > tick ||
      /won/.test(document.querySelector('[role=status]')?.textContent);
    const before = await tickNow();
    await page.goto('about:blank');
    await until(() => notices.join().includes('The tab has closed, and the clock runs on.'));

    await page.goto(url);
    await page.waitForFunction(isPast, before);
    for (const actions of solution('lamps', '0', 3).turns.filter((each) => each.length > 0)) {
      for (const action of actions) await perform(page, action);
      await page.waitForFunction(isPast, (await tickNow()) + 1);
    }
    await done;
    expect(verdictsOf(await sheetOf(out, rubric))).toEqual(['verified won human']);
    expect(readJson(join(out, 'lamps-0/episode.json')).video).toBeTruthy();
  });

  test('finds the game as it was after a reload, in another tab or after nonsense, with no key stuck', async () => {
    const rubric = await frozenRubric({ maze: {} });
    const { url, out, done } = await playHere({ pace: 'ticks:3', rubric });
    const { page } = await openPage(url);
    async function turnAfter(send, tick) {
      await send;
      await atTick(page, tick);
    }
    await startGame(page);
    await turnAfter(page.keyboard.down('ArrowLeft'), 3);
    const picture = await pixelsOf(page);
    await turnAfter(page.reload(), 3);
    expect((await pixelsOf(page)).equals(picture)).toBe(true);
    await turnAfter(page.keyboard.down('ArrowUp'), 6);

    // Each of these sockets takes the run over, as another tab does, and is dropped for what it sends.
    const closeCode = (text) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`${location.href.replace('http', 'ws')}socket`);
        socket.onopen = () => socket.send(text);
        socket.onclose = ({ code }) => resolve(code);
      });
    for (const text of ['{', '{"type":"act","actions":["win"]}'])
      expect(await page.evaluate(closeCode, text)).toBe(1008);
    expect(await page.evaluate(closeCode, 'x'.repeat(20_000))).toBeGreaterThan(1000);
    await page.getByText('This run is open in another tab').waitFor();
    await turnAfter(press(page, 'Play here'), 6);
    await turnAfter(page.keyboard.press('.'), 9);

    // Under Command, macOS does not say that a key came up.
    await turnAfter(page.keyboard.down('ArrowRight'), 12);
    await page.keyboard.press('Meta');
    await turnAfter(page.keyboard.press('.'), 15);
    await giveUp(page);
    await done;
    const keys = ['0 down LEFT', '3 up LEFT', '3 down UP', '6 up UP', '9 down RIGHT', '12 up RIGHT'];
    expect(keyLines(inputsIn(out, 'maze-0'))).toEqual(keys);
    expect((await sheetOf(out, rubric)).episodes).toMatchObject([{ verdict: 'verified', score: 0 }]);
  });

  test('clicks where the button went down, and goes on after a stop, which interrupts only a game', async () => {
    const [out, key] = [newPath(), keyFile()];
    const args = ['--ticks', '3', '--games', 'lamps', 'maze', '--key', key, '--resume'];
    const first = await startPlay(args, out);
    const { page } = await openPage(first.url);
    async function stop({ child, done }) {
      child.kill('SIGINT');
      expect((await done).stderr).toContain('--resume');
      await page.getByText('tickproof has stopped').waitFor();
    }
    await startGame(page);
    await playTurns(page, [['press 320 240', 'release 320 240', 'move 10 400'], []]);
    await atTick(page, 6);
    await stop(first);
    expect(inputsIn(out, 'lamps-0')).toMatch(/0 press 320 240\n0 release 320 240\n(3 move 10 400\n)?$/);

    const second = await startPlay(args, out);
    await page.goto(second.url);
    await startGame(page);
    await atTick(page, 6);
    await giveUp(page);
    await page.getByRole('button', { name: 'Next game' }).waitFor();
    await stop(second);
    const byAgent = record({ agent: 'builtin:solver', out, key, resume: true });
    await expect(byAgent).rejects.toThrow('it was started with another agent');

    const { url, done } = await playHere({ out, resume: true });
    await page.goto(url);
    await startGame(page);
    expect(await page.innerText('main')).toMatch(/Game 2 of 2.*maze.*1 of 2 played/s);
    await giveUp(page);
    await done;
    const interruptions = (id) => readJson(join(out, id, 'episode.json')).interruptions.map(({ tick }) => tick);
    expect([interruptions('lamps-0'), interruptions('maze-0')]).toEqual([[6], []]);
    expect((await sheetOf(out)).episodes.filter(({ verdict }) => verdict === 'verified')).toHaveLength(2);
    const again = await tickproof(['play', '--out', out, '--key', key, '--resume']);
    expect([again.code, again.stdout]).toEqual([0, expect.stringMatching(/^Recorded/)]);
  });

  test("gets neither a seed nor a held-out game's name, on a page with no serious fault on a phone", async () => {
    const rubric = await frozenRubric({ lamps: { heldOut: { alias: 'secret-1' } }, maze: {} }, { draw: 1 });
    const { url, out, done } = await playHere({ pace: 'ticks:3', rubric });
    const opened = await openPage(url, { viewport: PHONE });
    const { page } = opened;
    const heard = [];
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => heard.push(payload.toString('latin1'))),
    );
    await page.reload();
    await page.locator('button:focus').waitFor();
    await expectNoFault(opened);
    await startGame(page);
    await expectNoFault(opened);
    const { cells } = readJson(join(out, 'run.json'));
    const maze = new Play(loadGame('maze'), cells[0].seed, 10_800);
    expect((await pixelsOf(page)).equals(maze.frame().rgb)).toBe(true);
    await giveUp(page);
    await page.getByRole('button', { name: 'Next game' }).waitFor();
    await expectNoFault(opened);
    const statusOf = async (path) => (await fetch(url + path)).status;
    const paths = ['gallery/maze.html', 'gallery/lamps.html', 'assets/games/lamps.js', 'gallery/mines.html'];
    expect(await Promise.all(paths.map(statusOf))).toEqual([200, 404, 404, 404]);
    const all = [...heard, await page.content(), await (await fetch(`${url}gallery/index.html`)).text()].join();
    expect(all).toContain('secret-1');
    expect([...cells.map(({ seed }) => seed), 'lamps'].filter((secret) => all.includes(secret))).toEqual([]);
    await press(page, 'Next game');
    await giveUpAt(url);
    await done;
  });
});

describe('the server', () => {
  const UPGRADE = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': '13',
    'sec-websocket-key': Buffer.alloc(16).toString('base64'),
  };
  const statusOf = (url, headers = {}) =>
    new Promise((resolve, reject) => {
      const hear = ({ statusCode, socket }) => {
        resolve(statusCode);
        socket.destroy();
      };
      request(url, { headers, agent: false }).on('response', hear).on('upgrade', hear).on('error', reject).end();
    });

  async function expectOnlyItsOwnPage(url) {
    const { origin } = new URL(url);
    expect({
      page: await statusOf(url),
      socket: await statusOf(`${url}socket`, { ...UPGRADE, origin }),
      noToken: await statusOf(origin),
      wrongToken: await statusOf(`${origin}/${'a'.repeat(32)}/socket`, { ...UPGRADE, origin }),
      otherName: await statusOf(url, { host: 'other.test' }),
      otherPage: await statusOf(`${url}socket`, { ...UPGRADE, origin: 'http://other.test' }),
      noPage: await statusOf(`${url}socket`, UPGRADE),
      noFile: await statusOf(`${url}run.json`),
    }).toEqual({
      page: 200,
      socket: 101,
      noToken: 404,
      wrongToken: 404,
      otherName: 403,
      otherPage: 403,
      noPage: 403,
      noFile: 404,
    });
    const { headers } = await fetch(url);
    expect([headers.get('x-frame-options'), headers.get('referrer-policy')]).toEqual(['DENY', 'no-referrer']);
  }

  test('names a busy port and leaves no run, takes the port once it is free, and answers only its own page', async () => {
    const holder = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void holder.close());
    await once(holder, 'listening');
    const { port } = holder.address();
    const out = join(tempDir(), 'run');
    const args = ['--ticks', '3', '--port', `${port}`];
    const { code, stderr } = await tickproof(['play', ...args, '--out', out]);
    const message = `Cannot listen on 127.0.0.1:${port}: another program has that port. Choose another --port.`;
    expect([code, stderr, existsSync(out)]).toEqual([2, `tickproof: ${message}\n`, false]);
    await once(holder.close(), 'close');
    const { url } = await startPlay(args, out);
    expect(url).toContain(`:${port}/`);
    await expectOnlyItsOwnPage(url);
  });

  test.concurrent.for([
    [['--ticks', '3'], "Give the run's folder as --out"],
    [['--out', 'none'], 'Give a pace'],
    [['--gallery', '--out', 'none'], 'it takes no --out'],
    [['--gallery', '--port', '70000'], '--port must be a whole number'],
  ])('refuses %s', async ([args, message]) => {
    const { code, stderr } = await tickproof(['play', ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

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

  await page.keyboard.down('w');
  await page.keyboard.press('Control+Alt');
  expect(await upTo(/up Control_L/)).toEqual(['down W', 'down Control_L', 'up W', 'up Control_L']);

  // A headless browser has no mouse to move by a distance, and grows ever busier for as long as its pointer is locked.
  function moveAndLeave() {
    const canvas = document.pointerLockElement;
    canvas.dispatchEvent(new PointerEvent('pointermove', { bubbles: true, movementX: 900, movementY: -4 }));
    const chord = { bubbles: true, key: 'Alt', ctrlKey: true, altKey: true };
    document.activeElement.dispatchEvent(new KeyboardEvent('keydown', chord));
  }
  await page.evaluate(`document.addEventListener('pointerlockchange', ${moveAndLeave}, { once: true })`);
  await press(page, 'Lock the pointer');
  expect(await upTo(/move-by 900/)).toContain('move-by 900 -4');
  await page.waitForFunction(() => !document.pointerLockElement);
  expect(errors).toEqual([]);
});

test('a real program is played through the page, and its save is graded as a baseline', async () => {
  const screen = { width: 320, height: 240 };
  const rubric = await rubricOf({ points: standIn({ budgetSeconds: 600, brief: 'Press the space bar.' }) });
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
  const sheet = await sheetOf(out, rubric);
  expect([sheet.episodes, errors]).toMatchObject([[{ verdict: 'verified', origin: 'human', score: 0.5 }], []]);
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
