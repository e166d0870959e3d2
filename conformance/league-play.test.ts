// Live play, in tick mode and on a clock, while servers are killed and their database, queue and store restart.
import { existsSync, readFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recordInLeague } from '../src/index.js';
import { digestOf } from '../src/model/digest.js';
import { enter, newLeague, rubricOf, serve } from '../tests/league/support.js';
import { BIN, start, tempDir, until } from '../tests/support/cli.js';
import { startRedis } from '../tests/support/redis.js';
import { startPostgres } from './league/postgres.js';
import { startSeaweed } from './league/seaweed.js';

const RED = Buffer.from([230, 57, 70]);
const WHITE = Buffer.from([246, 244, 236]);
const rubrics = [
  await rubricOf({ balloons: { limitTicks: 10_800 } }, { name: 'turns' }),
  await rubricOf({ lamps: { limitTicks: 180 } }, { name: 'clock' }),
];
const limits = { attemptsPerDay: 1000, requestsPerMinute: 10_000 };

/** The nth number of a fixed series, from 0 to 1. */
const seeded = (n) => Number.parseInt(digestOf(`moment ${n}`).slice(-6), 16) / 2 ** 24;

function clickRed({ rgb, width }) {
  const pixels = Buffer.from(rgb.buffer, rgb.byteOffset, rgb.length);
  const stride = width * 3;
  const y = (Math.floor(pixels.indexOf(RED) / stride) + Math.floor(pixels.lastIndexOf(RED) / stride)) >> 1;
  const row = pixels.subarray(y * stride, (y + 1) * stride);
  const x = Math.floor((row.indexOf(RED) + row.lastIndexOf(RED)) / 6);
  return y >= 0 && row.includes(RED) ? [`press ${x} ${y}`, `release ${x} ${y}`] : [];
}

/** The agent always wins, so any loss is the league's. */
async function playInTurns(options, onPicture) {
  const ticks = [];
  function agent({ tick, frame }) {
    onPicture(ticks.push(tick));
    return clickRed(frame);
  }
  const { sheet } = await recordInLeague({ ...options, agent, rubric: 'turns', pace: 'ticks:2' });
  // A picture acknowledges every turn before it.
  expect(ticks).toEqual(ticks.toSorted((a, b) => a - b));
  expect(sheet.score).toBe(1);
  return sheet;
}

/** On a clock a score would hang on this machine's speed. So each move that a picture showed must be in the run. */
async function playOnClock(options, onPicture) {
  const shown = new Set();
  let moves = 0;
  function agent({ frame: { rgb, width } }) {
    const tip = Buffer.from(rgb.subarray(464 * width * 3, 465 * width * 3)).indexOf(WHITE);
    if (tip >= 0) shown.add(`move ${tip / 3 - 2} 460`);
    onPicture();
    return [`move ${++moves} 460`];
  }
  const { sheet } = await recordInLeague({ ...options, agent, rubric: 'clock', pace: 'clock:60' });
  const [{ id, ticks, ended }] = sheet.episodes;
  const logged = readFileSync(join(options.out, id, 'inputs.txt'), 'utf8').match(/move.*/g);
  expect(logged).toEqual(expect.arrayContaining([...shown]));
  expect([shown.size > 0, ticks, ended.how]).toEqual([true, 180, 'game-over']);
  return sheet;
}

/**
 * Has two entrants play attempts one after another while `trouble` lasts, and checks that none of them lost by it.
 * Gives how often each was interrupted.
 */
async function playThrough(dir, league, trouble) {
  const players = [];
  for (const play of [playInTurns, playOnClock]) {
    players.push({ play, key: (await enter(dir, league)).keyFile, sheets: [], pictures: 0 });
  }
  let isCalm = false;
  const calm = () => {
    isCalm = true;
  };
  /** Waits until one of them has had that many more. */
  function morePictures(which, count) {
    const player = players[which % 2];
    const wanted = player.pictures + count;
    return until(() => player.pictures >= wanted || isCalm, 'more pictures');
  }
  async function keepPlaying(player) {
    const { play, key, sheets } = player;
    while (!isCalm) {
      const out = join(tempDir(), 'run');
      await play({ league, key, out }, () => player.pictures++).then(
        (sheet) => sheets.push(sheet),
        // A client does not wait for a league that it has not reached yet, and has then begun nothing.
        (error) => (error.code === 'unavailable' && !existsSync(out) ? sleep(100) : Promise.reject(error)),
      );
    }
  }
  await Promise.all([...players.map(keepPlaying), trouble(morePictures)].map((work) => work.finally(calm)));
  return players.map(({ sheets }) => {
    const verdicts = sheets.map(({ standing, entrant }) => [standing, entrant.attempt]);
    expect(verdicts).toEqual(sheets.map((_, at) => ['official', at + 1]));
    return sheets.flatMap(({ episodes }) => episodes[0].interruptions ?? []).length;
  });
}

/** Gives each connection to the port that `choose` names. */
async function balance(choose) {
  const balancer = createServer({ noDelay: true }, (near) => {
    const far = createConnection({ port: choose(), host: '127.0.0.1', noDelay: true });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await new Promise((resolve) => balancer.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void balancer.close());
  return `http://127.0.0.1:${balancer.address().port}`;
}

test('50 kills at seeded moments lose no turn and no attempt', async () => {
  const dir = await newLeague(rubrics, { limits });
  let server = await serve(dir);
  const interruptions = await playThrough(dir, await balance(() => server.port), async (morePictures) => {
    for (let kill = 0; kill < 50; kill++) {
      // The next server starts meanwhile, which is most of what a kill costs.
      const next = serve(dir);
      // Those that go by time alone also fall on opening, sealing and verifying.
      if (kill % 3 === 2) await sleep(seeded(kill) * 1000);
      else await morePictures(kill % 3, 1 + Math.floor(seeded(kill) * 30));
      await server.stop('SIGKILL');
      server = await next;
    }
  });
  for (const count of interruptions) expect(count).toBeGreaterThan(12);
}, 400_000);

test('two servers lose nothing when PostgreSQL, Redis, the store or either of them is killed', async () => {
  let [postgres, redis, s3] = await Promise.all([startPostgres(), startRedis(), startSeaweed()]);
  for (const [name, value] of Object.entries(s3.env)) vi.stubEnv(name, value);
  const dir = await newLeague(rubrics, { limits, db: postgres.url, store: s3.urlOf('play') });
  const launch = () => serve(dir, { env: s3.env, args: ['--queue', redis.url] });
  const servers = await Promise.all([launch(), launch()]);
  const worker = start(process.execPath, [BIN, 'worker', '--queue', redis.url, '--jobs', '1', '--root', tempDir()]);
  onTestFinished(() => Promise.all([worker.child.kill('SIGKILL'), redis.kill()]));
  const killServer = (at) => async () => {
    await servers[at].stop('SIGKILL');
    servers[at] = await launch();
  };
  async function restartRedis() {
    await redis.kill();
    redis = await startRedis(redis.port);
  }
  const faults = [postgres.restart, postgres.restart, killServer(0), killServer(1), restartRedis, s3.restart];
  let turn = 0;
  const url = await balance(() => servers[turn++ % 2].port);
  const interruptions = await playThrough(dir, url, async (morePictures) => {
    for (const [round, fault] of faults.entries()) {
      await morePictures(round, 5 + Math.floor(seeded(round) * 20));
      await fault();
    }
  });
  for (const count of interruptions) expect(count).toBeGreaterThan(0);
  expect(servers.map(({ child }) => child.exitCode)).toEqual([null, null]);
  expect(servers.map(({ out }) => out.stderr).join()).toContain('Cannot use the bucket');
}, 300_000);
