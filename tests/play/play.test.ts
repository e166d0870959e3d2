import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Play } from '../../src/games/play.js';
import { joinSheets, publishSite } from '../../src/index.js';
import { loadGame } from '../../src/replay/catalog.js';
import { openPage, PHONE, seriousFaults } from '../support/browser.js';
import { tempDir, tickproof, until, verifyJson } from '../support/cli.js';
import { readJson } from '../support/runs.js';
import {
  atTick,
  frozenRubric,
  inputsIn,
  perform,
  pixelsOf,
  playTurns,
  press,
  solution,
  startGame,
  startPlay,
} from './support.js';

const giveUp = async (page) => {
  await press(page, 'Give up');
  await press(page, 'Give up and score 0?');
};
const verdictsOf = ({ episodes }) => episodes.map(({ verdict, outcome, origin }) => `${verdict} ${outcome} ${origin}`);
const keyLines = (log) => log.split('\n').filter((line) => /down|up/.test(line));

describe('a person in a browser', () => {
  test('wins one game by keys and one by pointer, and the run is a baseline with no rank', async () => {
    const rubric = await frozenRubric({ anagram: {}, lamps: {} });
    const { url, out, done } = await startPlay(['--ticks', '30', '--rubric', rubric, '--name', '<b>Ada</b>']);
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
    const { code, stdout } = await done;
    expect([code, stdout]).toEqual([0, expect.stringContaining('2 won')]);
    expect(await page.innerText('main')).toMatch(/<b>Ada<\/b>.*The run is sealed. You won 2 of 2 games/s);
    expect([errors, requests]).toEqual([[], []]);

    const { sheet } = await verifyJson([out, '--rubric', rubric]);
    expect(verdictsOf(sheet)).toEqual(['verified won human', 'verified won human']);
    expect(sheet.latency).toBeNull();
    const joined = joinSheets([{ sheet, verifier: null }]);
    expect(joined.report.boards).toMatchObject([{ class: 'human', runs: [{ score: 2, rank: null }] }]);
    const site = tempDir();
    expect(await publishSite(joined, site, { evidence: [out], rubrics: [rubric] })).toMatchObject({ replays: 2 });
    expect(readFileSync(join(site, 'index.html'), 'utf8')).toMatch(/Baselines.*Ada.*human baseline/s);
  });

  test('wins on a clock, which waits for Start and runs on while the tab is closed, and the run has video', async () => {
    const { url, out, done, said } = await startPlay(['--clock', '60', '--games', 'lamps', '--video']);
    const first = await openPage(url);
    await first.page.getByText('Ready?').waitFor();
    expect((await pixelsOf(first.page)).every((byte) => byte === 0)).toBe(true);
    await startGame(first.page);
    const tickOf = async (page) => Number(await page.innerText('#tick'));
    const before = await tickOf(first.page);
    await first.page.close();
    await until(() => said.stderr.includes('The tab has closed, and the clock runs on.'));

    const { page } = await openPage(url);
    await until(async () => (await tickOf(page)) > before);
    for (const action of solution('lamps', '0', 3).turns.flat()) {
      await perform(page, action);
      const tick = await tickOf(page);
      await until(async () => (await tickOf(page)) > tick + 2 || (await page.getByText('won').count()) > 0);
    }
    expect((await done).code).toBe(0);
    const { sheet } = await verifyJson([out]);
    expect(verdictsOf({ episodes: sheet.episodes.filter(({ evidence }) => evidence) })).toEqual(['verified won human']);
    expect(readJson(join(out, 'lamps-0/episode.json')).video).toBeTruthy();
  });

  test('finds the game as it was after a reload or in another tab, with nothing held down', async () => {
    const { url, out, done } = await startPlay(['--ticks', '3', '--games', 'maze']);
    const { page } = await openPage(url);
    await startGame(page);
    await page.keyboard.down('ArrowLeft');
    await atTick(page, 3);
    const picture = await pixelsOf(page);
    await page.reload();
    await atTick(page, 3);
    expect((await pixelsOf(page)).equals(picture)).toBe(true);
    await page.keyboard.down('ArrowUp');
    await atTick(page, 6);

    const other = await openPage(url);
    await page.getByText('This run is open in another tab').waitFor();
    await atTick(other.page, 6);
    await other.page.keyboard.press('.');
    await atTick(other.page, 9);
    await giveUp(other.page);
    await done;
    expect(keyLines(inputsIn(out, 'maze-0'))).toEqual(['0 down LEFT', '3 up LEFT', '3 down UP', '6 up UP']);
    const { sheet } = await verifyJson([out]);
    expect(sheet.episodes.find(({ evidence }) => evidence)).toMatchObject({ verdict: 'verified', score: 0 });
  });

  test('has no key stuck after Command, under which macOS does not say that a key came up', async () => {
    const { url, out, done } = await startPlay(['--ticks', '3', '--games', 'maze']);
    const { page } = await openPage(url);
    await startGame(page);
    await page.keyboard.down('ArrowLeft');
    await atTick(page, 3);
    await page.keyboard.press('Meta');
    await page.keyboard.press('.');
    await atTick(page, 6);
    await page.keyboard.press('.');
    await atTick(page, 9);
    await giveUp(page);
    await done;
    expect(keyLines(inputsIn(out, 'maze-0'))).toEqual(['0 down LEFT', '3 up LEFT']);
  });

  test('goes on after a stop, which is an interruption only within a game', async () => {
    const args = ['--ticks', '3', '--games', 'lamps', 'maze'];
    const out = join(tempDir(), 'run');
    async function sitting(more, work) {
      const { url, child, done } = await startPlay([...args, ...more], out);
      const { page } = await openPage(url);
      await startGame(page);
      await work(page);
      child.kill('SIGINT');
      expect((await done).stderr).toContain('--resume');
      await page.getByText('tickproof has stopped').waitFor();
    }
    await sitting([], async (page) => {
      await page.keyboard.press('F1');
      await atTick(page, 3);
    });
    await sitting(['--resume'], async (page) => {
      await atTick(page, 3);
      await giveUp(page);
      await page.getByRole('button', { name: 'Next game' }).waitFor();
    });
    const byAgent = await tickproof(['record', '--agent', 'builtin:solver', '--out', out, '--resume']);
    expect(byAgent.stderr).toContain('it was started with another agent');

    const { url, done } = await startPlay(['--resume'], out);
    const { page } = await openPage(url);
    await startGame(page);
    expect(await page.innerText('main')).toMatch(/Game 2 of 2.*maze.*1 of 2 played/s);
    await giveUp(page);
    await done;
    const interruptions = (id) => readJson(join(out, id, 'episode.json')).interruptions.map(({ tick }) => tick);
    expect([interruptions('lamps-0'), interruptions('maze-0')]).toEqual([[3], []]);
    const { sheet } = await verifyJson([out]);
    expect(sheet.episodes.filter(({ verdict }) => verdict === 'verified')).toHaveLength(2);
    const again = await tickproof(['play', '--out', out, '--resume']);
    expect([again.code, again.stdout]).toEqual([0, expect.stringMatching(/^Recorded/)]);
  });

  test('clicks where the button went down, though the pointer moves on before the turn', async () => {
    const { url, out, done } = await startPlay(['--ticks', '3', '--games', 'lamps']);
    const { page } = await openPage(url);
    await startGame(page);
    await playTurns(page, [['press 320 240', 'release 320 240', 'move 10 400'], []]);
    await atTick(page, 6);
    await giveUp(page);
    await done;
    expect(inputsIn(out, 'lamps-0')).toMatch(/0 press 320 240\n0 release 320 240\n(3 move 10 400\n)?$/);
  });

  test("gets pictures, and neither a seed nor a held-out game's name", async () => {
    const rubric = await frozenRubric({ lamps: { heldOut: { alias: 'secret-1' } }, maze: {} }, { draw: 1 });
    const { url, out } = await startPlay(['--ticks', '3', '--rubric', rubric]);
    const { page } = await openPage(url);
    const heard = [];
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => heard.push(payload.toString('latin1'))),
    );
    await page.reload();
    await startGame(page);
    const { cells } = readJson(join(out, 'run.json'));
    const maze = new Play(loadGame('maze'), cells[0].seed, 10_800);
    expect((await pixelsOf(page)).equals(maze.frame().rgb)).toBe(true);
    await giveUp(page);
    await page.getByRole('button', { name: 'Next game' }).waitFor();
    const statusOf = async (path) => (await fetch(url + path)).status;
    const paths = ['gallery/maze.html', 'gallery/lamps.html', 'assets/games/lamps.js', 'gallery/mines.html'];
    expect(await Promise.all(paths.map(statusOf))).toEqual([200, 404, 404, 404]);
    const all = [...heard, await page.content(), await (await fetch(`${url}gallery/index.html`)).text()].join();
    expect(all).toContain('secret-1');
    expect([...cells.map(({ seed }) => seed), 'lamps'].filter((secret) => all.includes(secret))).toEqual([]);
  });

  test('has a page with no serious fault, in light and dark and on a phone', async () => {
    const { url } = await startPlay(['--ticks', '3']);
    const { page, overflows } = await openPage(url, { viewport: PHONE });
    const steps = [() => page.locator('button:focus').waitFor(), () => startGame(page), () => giveUp(page)];
    for (const step of steps) {
      await step();
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        expect([await seriousFaults(page), await overflows()]).toEqual([[], false]);
      }
    }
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

  test('answers only its own page, at its own address', async () => {
    const { url } = await startPlay(['--ticks', '3']);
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
  });

  test('drops a socket that sends nonsense, and the game goes on', async () => {
    const { url } = await startPlay(['--ticks', '3', '--games', 'maze']);
    const { page } = await openPage(url);
    await startGame(page);
    const closeCode = (text) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`${location.href.replace('http', 'ws')}socket`);
        socket.onopen = () => socket.send(text);
        socket.onclose = ({ code }) => resolve(code);
      });
    for (const text of ['{', '{"type":"act","actions":["win"]}'])
      expect(await page.evaluate(closeCode, text)).toBe(1008);
    expect(await page.evaluate(closeCode, 'x'.repeat(20_000))).toBeGreaterThan(1000);
    await press(page, 'Play here');
    await atTick(page, 0);
    await page.keyboard.press('F1');
    await atTick(page, 3);
  });

  test('names a busy port and leaves no run, and takes the port once it is free', async () => {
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
    expect((await startPlay(args, out)).url).toContain(`:${port}/`);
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
