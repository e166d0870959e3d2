// Live play while servers are killed and their database restarts. The agent always wins, so any loss is the league's.
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { recordInLeague } from '../src/index.js';
import { digestOf } from '../src/model/digest.js';
import { enter, newLeague, rubricOf, serve } from '../tests/league/support.js';
import { tempDir, until } from '../tests/support/cli.js';
import { startPostgres } from './league/postgres.js';

const RED = Buffer.from([230, 57, 70]);
const rubric = await rubricOf({ balloons: { limitTicks: 10_800 } });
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

/** Plays attempts one after another while `trouble` lasts, and checks that none of them lost by it. */
async function playThrough(league, key, trouble) {
  const sheets = [];
  let pictures = 0;
  let isCalm = false;
  const morePictures = (count) => {
    const wanted = pictures + count;
    return until(() => pictures >= wanted || isCalm, 'more pictures');
  };
  async function play() {
    while (!isCalm) {
      const ticks = [];
      function agent({ tick, frame }) {
        ticks.push(tick);
        pictures++;
        return clickRed(frame);
      }
      sheets.push((await recordInLeague({ league, key, agent, pace: 'ticks:2', out: join(tempDir(), 'run') })).sheet);
      // A picture acknowledges every turn before it.
      expect(ticks).toEqual(ticks.toSorted((a, b) => a - b));
    }
  }
  const calm = () => {
    isCalm = true;
  };
  await Promise.all([play().finally(calm), trouble(morePictures).finally(calm)]);
  const verdicts = sheets.map(({ standing, score, entrant }) => [standing, score, entrant.attempt]);
  expect(verdicts).toEqual(sheets.map((_, at) => ['official', 1, at + 1]));
  return sheets.flatMap(({ episodes }) => episodes[0].interruptions ?? []).length;
}

test('50 kills at seeded moments lose no turn and no attempt', async () => {
  const dir = await newLeague([rubric], { limits });
  let server = await serve(dir);
  const { keyFile } = await enter(dir, server.url);
  const interruptions = await playThrough(server.url, keyFile, async (morePictures) => {
    for (let kill = 0; kill < 50; kill++) {
      // Those that go by time alone also fall on opening, sealing and verifying.
      if (kill % 2 === 0) await morePictures(1 + Math.floor(seeded(kill) * 30));
      else await sleep(seeded(kill) * 1500);
      await server.stop('SIGKILL');
      server = await serve(dir, { port: server.port });
    }
  });
  expect(interruptions).toBeGreaterThan(15);
});

/** Gives each connection to the next of the ports. */
async function balance(ports) {
  let turn = 0;
  const balancer = createServer({ noDelay: true }, (near) => {
    const far = createConnection({ port: ports[turn++ % ports.length], host: '127.0.0.1', noDelay: true });
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await new Promise((resolve) => balancer.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void balancer.close());
  return `http://127.0.0.1:${balancer.address().port}`;
}

test('two servers lose nothing when PostgreSQL crashes, or either of them does', async () => {
  const postgres = await startPostgres();
  const dir = await newLeague([rubric], { limits });
  const args = ['--db', postgres.url];
  const servers = await Promise.all([serve(dir, { args }), serve(dir, { args })]);
  const url = await balance(servers.map(({ port }) => port));
  const { keyFile } = await enter(dir, url);
  const interruptions = await playThrough(url, keyFile, async (morePictures) => {
    for (let round = 0; round < 8; round++) {
      await morePictures(5 + Math.floor(seeded(round) * 40));
      const at = (round >> 1) % 2;
      if (round % 2 === 0) await postgres.restart();
      else servers[at] = await servers[at].stop('SIGKILL').then(() => serve(dir, { port: servers[at].port }));
    }
  });
  expect(interruptions).toBeGreaterThan(2);
  expect(servers.map(({ child }) => child.exitCode)).toEqual([null, null]);
});
