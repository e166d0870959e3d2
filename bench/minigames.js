// tickproof's own share of verifying 70 Minigames episodes: the whole command, less the same replays in Python alone.
// The module is the tests' stand-in, whose replays cost next to nothing.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure, medianOf, tickproof, work } from './support/measure.js';

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const games = Object.keys(JSON.parse(readFileSync(inPackage('rubrics/minigames.json'), 'utf8')).games);
const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
const env = { PYTHONPATH: inPackage('tests/minigames/stand-in') };

function encode(frames) {
  const file = join(work, 'recording.mp4');
  const source = ['-f', 'lavfi', '-i', 'testsrc2=s=640x480:r=60', '-frames:v', `${frames}`];
  execFileSync('ffmpeg', ['-v', 'error', ...source, '-preset', 'veryfast', '-movflags', '+faststart', file]);
  return file;
}

/** Every game is won at `ticks`, by an agent that moves the pointer once in `every` ticks. */
function writeRun(name, { ticks, every, record }) {
  const write = (file, value) => writeFileSync(join(work, name, file), JSON.stringify(value));
  const recording = record && encode(ticks + 1);
  const requests = games.map((game, n) => {
    const moves = Array.from({ length: Math.floor((ticks - 2) / every) }, (_, k) => ({
      tick: k * every,
      action: `move ${(k * 7 + n) % 640} ${(k * 11 + n) % 480}`,
    }));
    const inputs = [...moves, { tick: ticks - 2, action: 'down SPACE' }];
    const log = inputs.map(({ tick, action }) => `${tick} ${action}\n`).join('');
    mkdirSync(join(work, name, game), { recursive: true });
    writeFileSync(join(work, name, game, 'inputs.txt'), `${log}over won ${ticks}\n`);
    write(`${game}/result.json`, { game, seed: 0, outcome: 'won', ticks, seconds: ticks / 60, stopped: null });
    if (recording) copyFileSync(recording, join(work, name, game, 'recording.mp4'));
    return { game, seed: '0', limitTicks: 10_800, options: {}, inputs, ticks, digests: null, frames: null };
  });
  const [image, agent] = ['player', 'play {task}'];
  const command = ['--run-agent', image, agent, ...(record ? ['--record'] : [])];
  const head = { version: '0.1.0', started: '2026-03-01T10:00:00+00:00', resumed: [], command, image, agent };
  const limits = { idle_timeout: null, total_timeout: null };
  write('config.json', { ...head, engine: 'podman', pace: 'clock:60', games, ...limits, record });
  const lists = { passed: games, failed: [], incomplete: [] };
  write('summary.json', { ended: '2026-03-01T14:00:00+00:00', ...lists, score: 70, total: 70 });
  writeFileSync(join(work, `${name}.jsonl`), requests.map((each) => `${JSON.stringify(each)}\n`).join(''));
}

const RUNS = [
  ['typical', '1 minute and 360 inputs a game', { ticks: 3600, every: 10, record: false }],
  ['busy', '3 minutes and 3,600 inputs a game', { ticks: 10_799, every: 3, record: false }],
  ['recorded', '10 seconds a game, recorded', { ticks: 600, every: 10, record: true }],
];

for (const [name, title, shape] of RUNS) {
  writeRun(name, shape);
  const adapter = [python, '-B', inPackage('adapters/minigames_engine.py')];
  const alone = medianOf(5, () => measure(['sh', '-c', '"$@" < "$0"', `${name}.jsonl`, ...adapter], { env }));
  console.log(`70 episodes, ${title}: Python alone ${alone.wall.toFixed(2)} s`);
  for (const jobs of [[], ['--jobs', '1']]) {
    const whole = medianOf(5, () =>
      tickproof(['verify', name, '--out', 'sheets', '--python', python, ...jobs], { env }),
    );
    const [wall, cpu] = ['wall', 'cpu'].map((kind) => (whole[kind] - alone[kind]).toFixed(2));
    const label = ['verify', ...jobs].join(' ').padEnd(15);
    console.log(`  ${label} ${whole.wall.toFixed(2)} s; its own share ${wall} s (${cpu} s of CPU)`);
  }
}
