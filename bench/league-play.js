// Many episodes on one league at once, each at clock:60 and taking ten pictures a second. The server and its clients
// share this machine. `node bench/league-play.js EPISODES SECONDS` changes the size.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { arcade, freezeRubric, recordInLeague } from '../dist/index.js';
import { BIN, tickproof, work } from './support/measure.js';

const [EPISODES = 64, SECONDS = 40] = process.argv.slice(2).map(Number);
const RATE = 60;
const TURN_MS = 100;
const limitTicks = SECONDS * RATE;
const [dir, key, rubric, out] = ['league', 'key.pem', 'rubric.json', 'run'].map((name) => join(work, name));

/** Only games that last with no input keep the load up. */
function lasts(game) {
  return ['1', '2'].every((seed) => {
    const session = arcade.start(game, seed, limitTicks);
    while (session.outcome === 'unfinished') session.step();
    return session.tick === limitTicks;
  });
}
const names = Object.keys(arcade.games).filter(lasts).slice(0, Math.min(16, EPISODES));
const rulesOf = (game) => ({ evidence: 'replay', engine: 'arcade', version: arcade.games[game].version, limitTicks });
const games = Object.fromEntries(names.map((game) => [game, rulesOf(game)]));
const seeds = { draw: Math.ceil(EPISODES / names.length) };
const draft = { format: 'tickproof-rubric/1', name: 'load', version: '1', aggregate: 'sum', seeds, games };
writeFileSync(rubric, JSON.stringify(await freezeRubric(draft)));
tickproof(['league', 'init', dir, '--rubric', rubric]);
tickproof(['keygen', '--out', key]);
tickproof(['league', 'admit', dir, `${key}.pub`, '--name', 'load']);
const jobs = seeds.draw * names.length;
writeFileSync(join(dir, 'league.json'), JSON.stringify({ limits: { openEpisodes: jobs, serverEpisodes: jobs } }));

/** When each picture came, and for how long the agent kept it, by its nonce. */
const seen = new Map();
async function agent({ nonce, tick }) {
  const cameAt = performance.now();
  // The league's wait for the next tick is the rest of the turn.
  await sleep(TURN_MS - 1000 / RATE + Math.random() * 4);
  seen.set(nonce, { cameAt, keptMs: performance.now() - cameAt });
  return [`move ${tick % 640} 240`];
}

function cpuSecondsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const server = spawn(process.execPath, [BIN, 'league', 'serve', dir, '--port', '0'], {
  stdio: ['ignore', 'pipe', 'ignore'],
});
try {
  const [league] = /http\S+/.exec(await once(server.stdout, 'data'));
  let serverSeconds;
  const onEpisode = () => {
    serverSeconds = cpuSecondsOf(server.pid);
  };
  const { sheet } = await recordInLeague({ league, key, agent, out, jobs, pace: `clock:${RATE}`, onEpisode });
  if (sheet.standing !== 'official' || sheet.notes.length > 0) throw new Error(`The run is not clean: ${sheet.notes}`);

  const episodes = sheet.episodes.map(({ id }) => {
    const lines = readFileSync(join(out, id, 'decisions.jsonl'), 'utf8')
      .trim()
      .split('\n');
    let us = 0;
    const turns = lines.map(JSON.parse).map(({ nonce, tick, pauseUs, responseUs }) => {
      const nextTickUs = ((Math.floor((us * RATE) / 1e6) + 1) * 1e6) / RATE;
      const lateUs = Math.max(0, us + pauseUs - nextTickUs);
      us += pauseUs + responseUs;
      const turn = seen.get(nonce);
      return turn && { ...turn, tick, addedMs: (lateUs + responseUs) / 1000 - turn.keptMs };
    });
    // The game's end cuts the last turn short.
    return turns.slice(0, -1).filter(Boolean);
  });
  const drifts = episodes.map((turns) => {
    const [first, last] = [turns[0], turns.at(-1)];
    return Math.abs(((last.tick - first.tick) / RATE / (last.cameAt - first.cameAt)) * 1000 - 1);
  });
  const allFrom = Math.max(...episodes.map((turns) => turns[0].cameAt));
  const allUntil = Math.min(...episodes.map((turns) => turns.at(-1).cameAt));
  const atFull = episodes.flat().filter(({ cameAt }) => cameAt >= allFrom && cameAt <= allUntil);
  const added = atFull.map(({ addedMs }) => addedMs).sort((a, b) => a - b);
  const at = (share) => `${added[Math.floor((added.length - 1) * share)]?.toFixed(1)} ms`;
  const fullSeconds = (allUntil - allFrom) / 1000;
  console.log(`${jobs} episodes of ${names.length} games, all in play together for ${fullSeconds.toFixed(1)} s`);
  console.log(`pictures a second in each  ${(atFull.length / fullSeconds / jobs).toFixed(1)}`);
  console.log(`the worst clock is off by  ${(Math.max(...drifts) * 100).toFixed(2)}%`);
  console.log(`the league adds to a turn  ${at(0.5)} at the median, ${at(0.95)} at p95`);
  console.log(`the server's CPU time      ${serverSeconds.toFixed(1)} s`);
} finally {
  server.kill();
  await once(server, 'exit');
}
