// Many episodes on one league at once, each at clock:60 and taking ten pictures a second: on a plain link, on one that
// delays by 50 ms, and while rude clients are at the server. The server and all its clients share this machine.
// `node bench/league-play.js EPISODES SECONDS [plain] [delayed] [rude[=KIND,...]]` changes the size and the parts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { arcade, freezeRubric, generateKey, recordInLeague } from '../dist/index.js';
import { entrantAt, playEpisode } from './support/league-client.js';
import { BIN, tickproof, work } from './support/measure.js';

const [EPISODES = 64, SECONDS = 15] = process.argv.slice(2, 4).map(Number);
const PARTS = process.argv.length > 4 ? process.argv.slice(4) : ['plain', 'delayed', 'rude'];
const RATE = 60;
const TICK_MS = 1000 / RATE;
const TURN_TICKS = 6;
const DELAY_MS = 50;
const RUDE = {
  flood: 'floods of messages',
  busy: 'inputs just within the limit',
  huge: 'messages of 4 MiB',
  deaf: 'asking and never reading',
  half: 'half-sent requests',
};
const dir = join(work, 'league');

/** Only games that last with no input keep the load up. */
function lasts(game) {
  return ['1', '2'].every((seed) => {
    const session = arcade.start(game, seed, SECONDS * RATE);
    while (session.outcome === 'unfinished') session.step();
    return session.tick === SECONDS * RATE;
  });
}

async function rubricFile(name, gameNames, draw, limitTicks) {
  const rules = (game) => ({ evidence: 'replay', engine: 'arcade', version: arcade.games[game].version, limitTicks });
  const games = Object.fromEntries(gameNames.map((game) => [game, rules(game)]));
  const draft = { format: 'tickproof-rubric/1', name, version: '1', aggregate: 'sum', seeds: { draw }, games };
  const file = join(work, `${name}.json`);
  writeFileSync(file, JSON.stringify(await freezeRubric(draft)));
  return file;
}

function admit(name) {
  const key = join(work, `${name}.pem`);
  generateKey(key);
  tickproof(['league', 'admit', dir, `${key}.pub`, '--name', name]);
  return key;
}

function cpuSecondsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** Each turn of an episode, with what the league added to it: all but the agent's own time and the wait for a tick. */
function turnsOf(folder, seen) {
  const lines = readFileSync(join(folder, 'decisions.jsonl'), 'utf8').trim().split('\n');
  let us = 0;
  const turns = lines.map(JSON.parse).map(({ nonce, tick, pauseUs, responseUs }) => {
    const nextTickUs = ((Math.floor((us * RATE) / 1e6) + 1) * 1e6) / RATE;
    const lateUs = us === 0 ? 0 : Math.max(0, us + pauseUs - nextTickUs);
    us += pauseUs + responseUs;
    const turn = seen.get(nonce);
    return turn && { ...turn, tick, addedMs: (lateUs + responseUs) / 1000 - turn.keptMs };
  });
  // The game's end cuts the last turn short.
  return turns.slice(0, -1).filter(Boolean);
}

/** Plays one attempt with clients that decode every picture, and prints how it went. */
async function playAttempt(title, league, linkMs = 0) {
  /** When each picture came, and for how long the agent kept it, by its nonce. */
  const seen = new Map();
  async function agent({ nonce, tick }) {
    const cameAt = performance.now();
    // It answers early in the tick before its next picture is due, so one late turn does not put off all the rest.
    const ticksLeft = TURN_TICKS - (tick % TURN_TICKS);
    await sleep(Math.max(0, (ticksLeft - 1) * TICK_MS - linkMs) + Math.random() * 4);
    seen.set(nonce, { cameAt, keptMs: performance.now() - cameAt });
    return [`move ${tick % 640} 240`];
  }
  const cpu = () => ({ server: cpuSecondsOf(server.pid), client: cpuSecondsOf(process.pid) });
  const before = cpu();
  const entrant = await entrantAt(league, key);
  const attempt = await entrant.startAttempt({ pace: `clock:${RATE}` });
  await Promise.all(attempt.episodes.map((_, place) => playEpisode(entrant.connect(attempt, place), agent)));
  const after = cpu();

  // With its receipt in place, a resume fetches the run and its sheet.
  const out = join(work, attempt.id);
  mkdirSync(`${out}.output`);
  writeFileSync(join(`${out}.output`, 'receipt.json'), attempt.receipt);
  const { sheet } = await recordInLeague({ league, key, agent, out, resume: true });
  if (sheet.standing !== 'official' || sheet.notes.length > 0) throw new Error(`The run is not clean: ${sheet.notes}`);

  const episodes = sheet.episodes.map(({ id }) => turnsOf(join(out, id), seen));
  const drifts = episodes.map((turns) => {
    const [first, last] = [turns[0], turns.at(-1)];
    return Math.abs(((last.tick - first.tick) * TICK_MS) / (last.cameAt - first.cameAt) - 1);
  });
  const allFrom = Math.max(...episodes.map((turns) => turns[0].cameAt));
  const allUntil = Math.min(...episodes.map((turns) => turns.at(-1).cameAt));
  const atFull = episodes.flat().filter(({ cameAt }) => cameAt >= allFrom && cameAt <= allUntil);
  const added = atFull.map(({ addedMs }) => addedMs - linkMs).sort((a, b) => a - b);
  const at = (share) => `${added[Math.floor((added.length - 1) * share)]?.toFixed(1)} ms`;
  const fullSeconds = (allUntil - allFrom) / 1000;
  const spent = (who) => `${(after[who] - before[who]).toFixed(1)} s`;
  const verified = sheet.episodes.filter(({ verdict }) => verdict === 'verified').length;
  console.log(`\n${title}: ${jobs} episodes of ${names.length} games, all in play for ${fullSeconds.toFixed(1)} s`);
  console.log(`verified, and official     ${verified} of ${jobs}`);
  console.log(`pictures a second in each  ${(atFull.length / fullSeconds / jobs).toFixed(1)}`);
  console.log(`the worst clock is off by  ${(Math.max(...drifts) * 100).toFixed(2)}%`);
  console.log(`the league adds to a turn  ${at(0.5)} at the median, ${at(0.95)} at p95, ${at(0.99)} at p99`);
  console.log(`CPU time                   ${spent('server')} in the server, ${spent('client')} in the client`);
}

async function playDelayed(league) {
  const relay = createServer({ noDelay: true }, (near) => {
    const far = createConnection({ port: new URL(league).port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.unref().on('error', () => {});
      from.on('data', (data) => setTimeout(() => to.write(data), DELAY_MS / 2));
      from.on('close', () => setTimeout(() => to.end(), DELAY_MS / 2));
    }
  });
  await once(relay.unref().listen(0, '127.0.0.1'), 'listening');
  await playAttempt(`Beyond a link's own ${DELAY_MS} ms`, `http://127.0.0.1:${relay.address().port}`, DELAY_MS);
}

async function playAmongRude(league, kinds = Object.keys(RUDE).join()) {
  for (const kind of kinds.split(',')) admit(kind);
  const script = fileURLToPath(new URL('support/rude-clients.js', import.meta.url));
  const rude = spawn(process.execPath, [script, league, work, ...kinds.split(',')], { stdio: ['pipe', 'pipe', 2] });
  const said = createInterface(rude.stdout)[Symbol.asyncIterator]();
  try {
    if ((await said.next()).done) throw new Error('The rude clients did not start.');
    await playAttempt('Among rude clients', league);
  } finally {
    rude.stdin.end();
  }
  for (const { kind, times, medianMs } of JSON.parse((await said.next()).value)) {
    const when = times > 0 ? `${times} times, after ${medianMs.toFixed(0)} ms at the median` : 'never';
    console.log(`${RUDE[kind].padEnd(30)} sent away ${when}`);
  }
}

const names = [];
for (const game of Object.keys(arcade.games)) {
  if (names.length < Math.min(16, EPISODES) && lasts(game)) names.push(game);
}
const draw = Math.ceil(EPISODES / names.length);
const jobs = draw * names.length;
const rubrics = [await rubricFile('load', names, draw, SECONDS * RATE), await rubricFile('long', ['lamps'], 4, 10_800)];
tickproof(['league', 'init', dir, '--rubric', ...rubrics]);
const key = admit('load');
writeFileSync(join(dir, 'league.json'), JSON.stringify({ limits: { openEpisodes: jobs, serverEpisodes: jobs + 16 } }));

const server = spawn(process.execPath, [BIN, 'league', 'serve', dir, '--port', '0'], {
  stdio: ['ignore', 'pipe', 'ignore'],
});
try {
  const [league] = /http\S+/.exec(await once(server.stdout, 'data'));
  const plays = { plain: () => playAttempt('On a plain link', league), delayed: playDelayed, rude: playAmongRude };
  for (const [part, kinds] of PARTS.map((each) => each.split('='))) await plays[part](league, kinds);
} finally {
  server.kill();
  await once(server, 'exit');
}
