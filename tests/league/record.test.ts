import { readdirSync, readFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { buildReport, readSheets, recordInLeague } from '../../src/index.js';
import { countOverdue } from '../../src/league/play/closing.js';
import { arcade } from '../../src/replay/arcade.js';
import { KEY, agent as meteredAgent, PRICE, PRICES, startApi } from '../meter/api.js';
import { startPlay } from '../play/support.js';
import { rowsOf } from '../report/support.js';
import { BIN, ROOT, start, tempDir, tickproof, until } from '../support/cli.js';
import { filesIn, readJson, sheetOf } from '../support/runs.js';
import { begin, enter, inLeague, newLeague, rubricOf, serve, startAttempt } from './support.js';

vi.setConfig({ maxConcurrency: 8 });

const BALLOONS = `python3 ${join(ROOT, 'examples/agents/balloons.py')}`;
let dir: string;
let url: string;
let rubric: string;
const newPath = () => join(tempDir(), 'run');
const sheetBeside = (out) => readJson(`${out}.output/sheet.json`);

beforeAll(async () => {
  rubric = await rubricOf({ balloons: { limitTicks: 1200 } }, { name: 'balloons' });
  const short = await rubricOf({ lamps: { limitTicks: 60 }, pairs: { limitTicks: 60 } }, { prices: PRICES });
  const hidden = await rubricOf({ pairs: { heldOut: { alias: 'game-1' } } }, { name: 'hidden' });
  dir = await newLeague([rubric, short, hidden]);
  ({ url } = await serve(dir));
});

async function recorder() {
  const { key, keyFile, link } = await enter(dir, url);
  const own = ['--league', url, '--key', keyFile];
  const record = (out, agent, args, env = {}) =>
    tickproof(['record', ...own, '--agent', agent, '--out', out, ...args], { env });
  return { own, key, keyFile, link, record };
}

const relays = [];
afterAll(() => {
  for (const relay of relays) relay.close();
});

/** A way to the league on which a WebSocket's round trip takes that long. */
async function slowLink(league, roundTripMs) {
  const sockets = new Set();
  const relay = createServer((near) => {
    const far = createConnection(Number(new URL(league).port), '127.0.0.1');
    let delayMs = 0;
    near.on('data', (data) => {
      if (data.includes('Upgrade: websocket')) delayMs = roundTripMs / 2;
    });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay().on('error', () => {}));
      from.on('data', (data) => setTimeout(() => to.write(data), delayMs));
      from.on('close', () => setTimeout(() => to.destroy(), delayMs));
    }
  });
  await new Promise((resolve) => relay.listen(0, '127.0.0.1', resolve));
  relays.push(relay);
  return { url: `http://127.0.0.1:${relay.address().port}`, sockets };
}

describe.concurrent('record --league', () => {
  test("ends with an official run that verifies to the league's sheet, and its log loses the next attempt", async () => {
    const { record, key } = await recorder();
    const out = newPath();
    const { stdout, stderr, code } = await record(out, BALLOONS, ['--ticks', '6']);
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining('Attempt 1 scored 1 of 1, and is official.')]);
    const page = await fetch(/Its page is (\S+)/.exec(stderr)[1]);
    expect([page.status, page.url]).toEqual([200, expect.stringMatching(/\/runs\/[0-9a-f]{20}\//)]);
    const trust = join(dir, 'trust.json');
    const sheet = await sheetOf(out, { trust, rubric });
    expect(sheet).toEqual(sheetBeside(out));
    expect(sheet.doesNotProve.join()).toMatch(/Which model played, or that no person did/);
    expect((await sheetOf(out, { rubric })).entrant).toBeUndefined();

    const log = readFileSync(join(out, sheet.episodes[0].id, 'inputs.txt'), 'utf8');
    const inputs = [...log.matchAll(/^(\d+)\W+(\w.*)$/gm)];
    expect(inputs.length).toBe(sheet.activity.inputs);
    const agent = ({ tick }) => inputs.filter(([, at]) => Number(at) === tick).map(([, , action]) => action);
    const outs = [out, newPath(), newPath()];
    const options = { league: url, key, agent, pace: 'ticks:6' };
    expect((await recordInLeague({ ...options, out: outs[1], name: 'Balloons' })).sheet.score).toBe(0);
    await recordInLeague({ ...options, out: outs[2], name: 'other', pace: 'ticks:60' });

    const sheets = outs.map((each) => `${each}.output`);
    const [{ class: kind, runs }] = buildReport(readSheets(sheets, { trust })).boards;
    const entrant = { attempt: 2, attempts: 3 };
    expect([kind, runs]).toMatchObject([
      'official',
      [{ rank: 1, score: 0.5, runs: 2, key: sheet.entrant.key, entrant }],
    ]);
    const site = join(tempDir(), 'site');
    await tickproof(['report', ...sheets, '--trust', trust, '--site', site, '--evidence', out, '--rubric', rubric]);
    const first = join(site, 'runs', runs[0].attempts[0].id.slice(0, 20));
    expect(readFileSync(join(first, 'index.html'), 'utf8')).toContain('has a mean of 0.5 of 1, which ranks 1');
    expect(readdirSync(first)).toContain('bundle.zip');
  });

  test('wins through mcp', async () => {
    const out = newPath();
    const agent = `node ${join(ROOT, 'tests/connections/agents/mcp.mjs')} 2 {mcp-config} balloons`;
    const { code, stderr } = await (await recorder()).record(out, agent, ['--via', 'mcp', '--ticks', '6']);
    expect(code, stderr).toBe(0);
    expect(sheetBeside(out)).toMatchObject({ standing: 'official', score: 1, latency: null });
  });

  test('has the cost that a meter counted, of episodes played at once', async ({ onTestFinished }) => {
    const [api, out] = [await startApi(undefined, undefined, onTestFinished), newPath()];
    const args = ['--rubric', 'short', '--ticks', '20', '--jobs', '2', '--meter', `openai=${api.url}/v1`];
    const { code, stderr } = await (await recorder()).record(out, meteredAgent(), args, { OPENAI_API_KEY: KEY });
    expect(code, stderr).toBe(0);
    expect(sheetBeside(out).cost).toMatchObject({ requests: 6, amount: expect.closeTo(6 * PRICE), floor: false });
  });

  test('loses nothing to an agent that cannot start, and gives only the sheet of held-out games', async () => {
    const { record, own } = await recorder();
    const out = newPath();
    const args = ['--rubric', 'hidden', '--ticks', '60'];
    expect((await record(out, BALLOONS, [...args, '--games', 'lamps'])).stderr).toMatch(/--games is not for a league/);
    expect((await record(out, 'no-such-program', args)).code).toBe(3);
    expect((await record(out, BALLOONS, args)).stderr).toMatch(/attempt 1 is still open. Go on with --resume/);
    const { stdout, stderr } = await record(out, BALLOONS, ['--resume']);
    expect(stdout).toMatch(/Attempt 1 scored 0 of 1, and is official/);
    expect(filesIn(out).sort()).toEqual(['sheet.json', 'sheet.seal.json']);
    expect(stdout + stderr + readFileSync(join(out, 'sheet.json'))).not.toContain('pairs');
    expect((await tickproof(['forfeit', ...own])).stderr).toMatch(/no open attempt/);
  });

  test('puts a run whole in a mount point, or not at all', async () => {
    const { own } = await recorder();
    const out = newPath();
    const args = ['record', ...own, '--agent', BALLOONS, '--ticks', '6', '--out', out, '--resume'];
    const thenList = ['sh', '-c', '"$@" >&2; ls -A "$0"', out, process.execPath, BIN, ...args];
    const onDiskOf = (bytes) =>
      start('bwrap', ['--dev-bind', '/', '/', '--size', `${bytes}`, '--tmpfs', out, ...thenList]).done;
    expect(await onDiskOf(8192)).toMatchObject({ stdout: '', stderr: expect.stringContaining('the disk is full') });
    expect((await onDiskOf(2 ** 24)).stdout).toContain('run.json');
  });

  test("has its win halved by an overdue attempt, which counts as 0 in its agent's mean", async () => {
    const { record, link } = await recorder();
    await record(newPath(), BALLOONS, ['--ticks', '6', '--name', 'late']);
    const attempt = await startAttempt(link, { agent: { name: 'late' }, pace: 'ticks:6' });
    await (await begin(link, attempt)).next();
    await inLeague(dir, async (league) => {
      await league.db.updateTable('attempts').set({ startedAt: 0 }).where('id', '=', attempt.id).execute();
      await countOverdue(league);
    });
    const row = await until(async () => {
      const rows = rowsOf(await (await fetch(`${url}/report.json`)).json());
      return rows.find(({ agent, attempts }) => agent === 'late' && attempts.length === 2);
    }, 'the attempt to count');
    expect(row).toMatchObject({ class: 'official', score: 0.5, attempts: [{ score: 1 }, { score: null }] });
  });

  test('verifies over a link that delays by 50 ms and breaks', async () => {
    const { url: league, sockets } = await slowLink(url, 50);
    let turns = 0;
    function agent() {
      if (++turns === 2) for (const socket of sockets) socket.destroy();
      return ['move 1 1'];
    }
    const { key } = await recorder();
    const { sheet } = await recordInLeague({
      league,
      key,
      agent,
      rubric: 'short',
      pace: 'clock:30',
      jobs: 2,
      out: newPath(),
    });
    expect(sheet).toMatchObject({ standing: 'official', notes: [] });
    expect(sheet.latency.p50).toBeGreaterThanOrEqual(48);
  });
});

test.concurrent('a person plays on a league through the page, as a baseline', async ({ onTestFinished }) => {
  const { own } = await recorder();
  const playing = await startPlay([...own, '--rubric', 'hidden', '--ticks', '60'], newPath(), onTestFinished);
  const page = new WebSocket(`${playing.url.replace('http', 'ws')}socket`, { origin: new URL(playing.url).origin });
  const send = (type) => page.send(JSON.stringify({ type }));
  page.on('message', (data, isPicture) => {
    if (isPicture) for (const type of ['seen', 'turn']) send(type);
    else if (JSON.parse(data).stage === 'ready') send('start');
  });
  const { code, stderr } = await playing.done;
  expect(code, stderr).toBe(0);
  const [board] = buildReport(readSheets([playing.out], { trust: join(dir, 'trust.json') })).boards;
  expect(board).toMatchObject({ class: 'human', runs: [{ agent: 'person', rank: null, score: 0 }] });
});

test.concurrent('the Python client has under 100 lines, and earns an official score', async () => {
  const client = join(ROOT, 'examples/league/client.py');
  expect(readFileSync(client, 'utf8').split('\n').length).toBeLessThan(100);
  const { keyFile } = await recorder();
  const { stdout, stderr } = await start('/usr/bin/python3', [client, url, keyFile, 'ticks:60']).done;
  expect(stdout, stderr).toMatch(/^balloons \w+\n\d of 1, official\n$/);
});

// It runs alone, since this process must hear of a key before the agent looks again.
test("record --league shows each turn through x11 before the next screenshot, over a slow link, and takes the display's inputs", async () => {
  const [out, shots] = [newPath(), tempDir()];
  const turns = ['mousemove 10 20 click 1 key F1', 'key --delay 0 F1 F1'];
  const looks = turns.map((turn, at) => `scrot ${shots}/${at}.ppm && xdotool ${turn} sleep 0.4`);
  const agent = `${looks.join(' && ')} && scrot ${shots}/2.ppm`;
  const { key } = await recorder();
  const { url: league } = await slowLink(url, 1000);
  const { sheet } = await recordInLeague({ league, key, agent, via: 'x11', pace: 'ticks:60', out });
  const [{ seed, activity }] = sheet.episodes;
  expect(activity.inputs).toBe(3);
  const game = arcade.start('balloons', seed, 1200);
  for (const [at, tick] of [0, 60, 180].entries()) {
    if (at === 1) for (const verb of ['move', 'press', 'release']) game.act(`${verb} 10 20`);
    while (game.tick < tick) game.step();
    const { rgb } = game.frame();
    expect(Buffer.compare(readFileSync(join(shots, `${at}.ppm`)).subarray(-rgb.length), rgb), `tick ${tick}`).toBe(0);
  }
});
