// What hosting a real game costs. It runs `latency [KEYS]` and `cpu [SECONDS]`, or the one part that is named.
// The other parts are `still [SECONDS]`, which is `cpu` with the player standing, and `memory [MINUTES]`.
// `VIA=x11` chooses a connection.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { BIN, tickproof, work } from './support/measure.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const json = (...path) => JSON.parse(readFileSync(join(work, ...path), 'utf8'));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

const VIAS = process.env.VIA?.split(' ') ?? ['stdio', 'x11', 'mcp'];
const STAND_IN = { launch: [process.execPath, here('support/desktop-game.cjs')], desktop: { read: [here('..')] } };
const DOOM = JSON.parse(readFileSync(here('../rubrics/desktop-6.json'), 'utf8')).games.freedoom;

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

function latency(keys = 120) {
  console.log('From the agent sending a key until the game has it, at 640x480');
  for (const via of VIAS) {
    tickproof(trial(via, STAND_IN, via, keys, 47));
    const arrived = json(
      via,
      'game',
      json(via, 'game', 'episode.json').saves.snapshots.at(-1).files['save.json'],
    ).times;
    function show(what, sent) {
      if (arrived.length !== sent.length) throw new Error(`${sent.length} keys were sent, and ${arrived.length} came.`);
      const delays = sent.map((at, n) => arrived[n] - at);
      const [p50, p95, max] = [0.5, 0.95, 1].map((share) => quantile(delays, share).toFixed(1));
      console.log(`${what.padEnd(6)} p50 ${p50} ms, p95 ${p95} ms, max ${max} ms, ${delays.length} keys`);
    }
    const { times, called } = json(`${via}.json`);
    show(via, times);
    if (called.length > 0) show("  with the time that the agent's own MCP client takes to send it:", called);
  }
}

const TICKS_PER_SECOND = 100;
const WARM_UP_SECONDS = 5;

/** A process and then all under it, each with its command, resident megabytes and CPU seconds, its dead children's too. */
function family(pid) {
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  try {
    const ticks = read('stat').split(') ').at(-1).split(' ').slice(11, 15);
    const own = {
      command: read('cmdline').replaceAll('\0', ' '),
      megabytes: Number(/VmRSS:\s*(\d+)/.exec(read('status'))?.[1] ?? 0) / 1024,
      cpu: sum(ticks.map(Number)) / TICKS_PER_SECOND,
    };
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => read(`task/${task}/children`).match(/\d+/g) ?? [],
    );
    return [own, ...children.flatMap(family)];
  } catch {
    return [];
  }
}

/** Runs a command, and gives what `watch` makes of its processes meanwhile. */
async function watching([program, ...args], watch) {
  const env = { ...process.env, XDG_CONFIG_HOME: join(work, 'config') };
  const child = spawn(program, args, { cwd: work, env, stdio: 'ignore' });
  const exit = once(child, 'exit');
  function look() {
    if (child.exitCode !== null) throw new Error(`${args.join(' ')} ended early, with code ${child.exitCode}.`);
    return family(child.pid);
  }
  const result = await watch(look);
  if ((await exit)[0] !== 0) throw new Error(`${args.join(' ')} failed.`);
  return result;
}

/** Read from /proc while the game runs, since GNU time is never told what a sandboxed game used. */
function coresOf(command, seconds) {
  return watching(command, async (look) => {
    const has = (start) => look().some((each) => start.test(each.command));
    while (!has(/^\S*dsda-doom /) || !has(/^\S*ffmpeg .*x11grab.* -t /)) await sleep(100);
    await sleep(WARM_UP_SECONDS * 1000);
    const before = look();
    await sleep(seconds * 1000);
    const cores = {};
    for (const [processes, sign] of [
      [before, -1],
      [look(), 1],
    ]) {
      for (const { command, cpu } of processes.filter((each) => !/^\S+ \S+desktop-agent\.js/.test(each.command))) {
        const program = /^\S*(dsda-doom|Xvfb|ffmpeg) /.exec(command)?.[1] ?? 'the rest';
        cores[program] = (cores[program] ?? 0) + (sign * cpu) / seconds;
      }
    }
    const shares = Object.entries(cores).map(([program, used]) => `${program} ${used.toFixed(3)}`);
    return { all: sum(Object.values(cores)), shares: shares.sort().join(', ') };
  });
}

async function compareCpu(scene, launch, seconds = 10) {
  if (!existsSync(launch[0])) throw new Error('This part needs the packages dsda-doom and freedoom.');
  console.log(`CPU in ${seconds} s of Freedoom ${scene}, with a key a second, less the agent's own`);
  const { env } = DOOM.desktop;
  const files = Object.entries({ ...DOOM.desktop.home, 'demo.lmp': firstDemo() });
  const home = Object.fromEntries(
    files.map(([name, bytes]) => [name, { base64: Buffer.from(bytes).toString('base64') }]),
  );
  const length = seconds + WARM_UP_SECONDS + 2;
  for (const [name, bytes] of files) writeFileSync(join(work, name), bytes);
  const variables = Object.entries({ ...env, SDL_AUDIODRIVER: 'dummy' }).map((each) => each.join('='));
  const script = `rm -f display; Xvfb -displayfd 3 -screen 0 640x480x24 -nolisten tcp -noreset 3>display & server=$!
    until [ -s display ]; do sleep 0.05; done; export DISPLAY=:$(cat display) HOME=$PWD
    ${quote(['env', ...variables, ...launch])} & game=$!
    ffmpeg -y -f x11grab -framerate 30 -i $DISPLAY -t ${length + 1} -c:v libx264 -preset superfast -pix_fmt yuv420p plain.mkv
    status=$?; kill -9 $game; kill $server; exit $status`;
  const plain = await coresOf(['bash', '-c', script], seconds);
  if (!plain.shares.includes('dsda-doom')) throw new Error('The game did not run.');
  console.log(`plain  ${plain.all.toFixed(2)} cores (${plain.shares})`);
  for (const via of VIAS) {
    const args = trial(`doom-${via}`, { launch, desktop: { env, home } }, via, length, 1000);
    const { all, shares } = await coresOf([process.execPath, BIN, ...args], seconds);
    console.log(`${via.padEnd(6)} ${all.toFixed(2)} cores, ${(all / plain.all).toFixed(2)} times (${shares})`);
  }
}

/** The engine plays a demo only from a file. An entry of a WAD's directory is a start, a length and a name. */
function firstDemo() {
  const wad = readFileSync(DOOM.launch[2]);
  const entry = wad.lastIndexOf('DEMO1\0\0\0') - 8;
  return wad.subarray(wad.readUInt32LE(entry)).subarray(0, wad.readUInt32LE(entry + 4));
}

// With a level to warp to, the engine would skip through the demo in search of it.
const PLAY_DEMO = [...DOOM.launch.slice(0, DOOM.launch.indexOf('-warp')), '-playdemo', 'demo.lmp'];
const cpu = (seconds) => compareCpu('playing its first demo', PLAY_DEMO, seconds);
const still = (seconds) => compareCpu('at its start', DOOM.launch, seconds);

async function memory(minutes = 30) {
  console.log(`Memory over ${minutes} minutes at 320x240, through x11 with 4 keys a second`);
  const args = trial('long', { ...STAND_IN, screen: [320, 240] }, 'x11', minutes * 240 + 20, 250);
  await watching([process.execPath, BIN, ...args], async (look) => {
    for (let minute = 1; minute <= minutes; minute++) {
      const samples = [];
      while (samples.length < 12) samples.push((await sleep(5000).then(look)).map(({ megabytes }) => megabytes));
      const middle = (of) => quantile(samples.map(of), 0.5).toFixed(0);
      console.log(
        `minute ${minute}: the recorder ${middle(([own]) => own)} MB, with all that it started ${middle(sum)} MB`,
      );
    }
  });
}

const [part, amount] = process.argv.slice(2);
for (const run of part ? [{ latency, cpu, still, memory }[part]] : [latency, cpu]) await run(amount && Number(amount));
