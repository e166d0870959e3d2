// What hosting a real game costs. `node bench/desktop.js latency`, `cpu [SECONDS]` or `memory [MINUTES]` runs one part.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { BIN, measure, tickproof, work } from './support/measure.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const json = (...path) => JSON.parse(readFileSync(join(work, ...path), 'utf8'));
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

const STAND_IN = { launch: [process.execPath, here('support/desktop-game.cjs')], desktop: { read: [here('..')] } };
const DOOM = '/usr/games/chocolate-doom -iwad /usr/share/games/doom/freedoom1.wad -window -geometry 640x480 -warp 1 1';

/** The arguments that record one trial, in which the agent taps Space. */
function trial(out, rules, via, taps, gapMs) {
  const ladder = [{ name: 'key', points: 100, when: { file: 'save', path: '$.keys', atLeast: 1 } }];
  const files = { save: { format: 'json', globs: ['save.json'] } };
  const game = { evidence: 'saves', budgetSeconds: 7200, brief: 'Tap Space.', files, ladder, ...rules };
  const rubric = { format: 'tickproof-rubric/1', name: 'bench', version: '1', aggregate: 'mean', games: { game } };
  writeFileSync(join(work, `${out}.rubric.json`), JSON.stringify(rubric));
  tickproof(['rubric', 'freeze', `${out}.rubric.json`]);
  const agent = quote([process.execPath, here('support/desktop-agent.js'), `${out}.json`, `${taps}`, `${gapMs}`]);
  return ['record', '--rubric', `${out}.rubric.json`, '--via', via, '--agent', agent, '--out', out];
}

function latency() {
  console.log('From the agent sending a key until the game has it, at 640x480 (target: p95 within 5 ms)');
  for (const via of ['stdio', 'x11', 'mcp']) {
    tickproof(trial(via, STAND_IN, via, 200, 47));
    const arrived = json(
      via,
      'game',
      json(via, 'game', 'episode.json').saves.snapshots.at(-1).files['save.json'],
    ).times;
    const sent = json(`${via}.json`).times;
    if (arrived.length !== sent.length) throw new Error(`${sent.length} keys were sent, and ${arrived.length} came.`);
    const delays = sent.map((at, n) => arrived[n] - at);
    const [p50, p95, max] = [0.5, 0.95, 1].map((share) => quantile(delays, share).toFixed(1));
    console.log(`${via.padEnd(6)} p50 ${p50} ms, p95 ${p95} ms, max ${max} ms, ${delays.length} keys`);
  }
}

/** Gives the CPU seconds of the game, Xvfb and ffmpeg with no referee, for each second recorded. */
function plainCpu(seconds) {
  const script = `Xvfb -displayfd 3 -screen 0 640x480x24 -nolisten tcp 3>display & server=$!
    until [ -s display ]; do sleep 0.05; done; export DISPLAY=:$(cat display) HOME=$PWD SDL_AUDIODRIVER=dummy
    ${DOOM} & game=$!
    ffmpeg -y -f x11grab -framerate 30 -i $DISPLAY -t ${seconds} -c:v libx264 -preset superfast -pix_fmt yuv420p plain.mkv
    status=$?; kill -9 $game; wait $game; kill $server; wait $server; rm display; exit $status`;
  return measure(['bash', '-c', script]).cpu / seconds;
}

function cpu(seconds = 60) {
  if (!existsSync(DOOM.split(' ')[2])) throw new Error('This part needs the packages chocolate-doom and freedoom.');
  console.log(
    `CPU for ${seconds} s of Freedoom, with a key a second, less the agent's own (target: 1.3 times at most)`,
  );
  const plain = plainCpu(seconds);
  console.log(`plain  ${plain.toFixed(2)} cores`);
  // The game asks before it quits, and GNU time counts only processes that were waited for.
  const rules = { launch: DOOM.split(' '), desktop: { quit: ['key F10', 'key y', 'wait 1', 'key Return'] } };
  for (const via of ['stdio', 'mcp', 'x11']) {
    const out = `doom-${via}`;
    const used = tickproof(trial(out, rules, via, seconds, 1000)).cpu - json(`${out}.json`).cpu;
    const cores = used / json(out, 'game', 'episode.json').wallSeconds;
    console.log(`${via.padEnd(6)} ${cores.toFixed(2)} cores, ${(cores / plain).toFixed(2)} times`);
  }
}

/** The resident megabytes of a process, and then of each that it started. */
function megabytes(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
    const childrenOf = (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [];
    return [own, ...readdirSync(`/proc/${pid}/task`).flatMap(childrenOf).flatMap(megabytes)];
  } catch {
    return [];
  }
}

async function memory(minutes = 2) {
  console.log(`Memory over ${minutes} minutes at 320x240, through x11 with 4 keys a second (target: flat)`);
  const args = trial('long', { ...STAND_IN, screen: [320, 240] }, 'x11', minutes * 240 + 20, 250);
  const env = { ...process.env, XDG_CONFIG_HOME: join(work, 'config') };
  const child = spawn(process.execPath, [BIN, ...args], { cwd: work, env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exit = new Promise((resolve) => child.on('exit', resolve));
  for (let minute = 1; minute <= minutes; minute++) {
    const samples = [];
    while (samples.length < 12) samples.push(await sleep(5000).then(() => megabytes(child.pid)));
    const middle = (of) => quantile(samples.map(of), 0.5).toFixed(0);
    const [own, all] = [middle(([first]) => first), middle((each) => each.reduce((a, b) => a + b))];
    console.log(`minute ${minute}: the recorder ${own} MB, with all that it started ${all} MB`);
  }
  if ((await exit) !== 0) throw new Error('The trial failed.');
}

const [part, amount] = process.argv.slice(2);
for (const run of part ? [{ latency, cpu, memory }[part]] : [latency, cpu, memory]) await run(amount && Number(amount));
