import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatJson } from '../../src/model/json.js';
import { loadRubric } from '../../src/rubric/find.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { ROOT, tempDir } from '../support/cli.js';

export const STAND_IN = join(ROOT, 'tests/minigames/stand-in');
process.env.PYTHONPATH = STAND_IN;

export { python } from '../engines/support.js';

const OPENING = '0 move 5 5\n0 down A\n0 press 5 5\n3 up A\n3 release 5 5\n';
const PLAYS = {
  won: { log: `${OPENING}600 down SPACE\n`, ticks: 602, stopped: null },
  lost: { log: `${OPENING}30 down ESC\n`, ticks: 32, stopped: null },
  unfinished: { log: OPENING, ticks: 9, stopped: 'agent-exited' },
};

/** A recording as the runner encodes it, of the stand-in's frames, or of frames that are all `shade`. */
export function writeRecording(file, frames, shade = 'mod(N*6,256)') {
  const source = `color=s=16x12:r=60,format=gray,geq=lum='${shade}',scale=640:480,format=rgb24`;
  const coding = ['-c:v', 'libx264', '-preset', 'veryfast', '-pix_fmt', 'yuv420p', '-movflags', '+faststart'];
  execFileSync('ffmpeg', ['-v', 'error', '-y', '-f', 'lavfi', '-i', source, '-frames:v', `${frames}`, ...coding, file]);
}

/** A run folder as the benchmark's runner writes it. An outcome of `error` is a game that it failed on. */
export function minigamesRun({
  pace = 'ticks:3',
  outcomes = { maze: 'won', hex: 'lost' } as Record<string, string>,
  seed = '0',
  flags = [] as string[],
  config = {},
  image = 'player',
  agent = 'play {task}',
} = {}) {
  const run = join(tempDir(), 'my run');
  const [mode, n] = pace.split(':');
  const games = Object.keys(outcomes);
  for (const [game, outcome] of Object.entries(outcomes)) {
    mkdirSync(join(run, game), { recursive: true });
    const write = (name, text) => writeFileSync(join(run, game, name), text);
    write('agent-stdout.txt', `thinking aloud: ${agent}\n`);
    if (outcome === 'error') {
      write('error.txt', `Traceback (most recent call last):\nContainerError: podman run ${agent}\n`);
      continue;
    }
    const { log, ticks, stopped } = PLAYS[outcome];
    const seconds = mode === 'clock' ? Number((ticks / Number(n) + 0.02).toFixed(3)) : 4.5;
    write('inputs.txt', `${log}over ${outcome} ${ticks}\n`);
    write('result.json', formatJson({ game, seed, outcome, ticks, seconds, stopped }).replace(`"${seed}"`, seed));
  }
  const command = ['--run-agent', image, agent, '--engine', 'podman', `--${mode}`, n, ...flags];
  const settings = { version: '0.1.0', started: '2026-03-01T10:00:00+00:00', resumed: [], command, image, agent };
  const more = { engine: 'podman', pace, games, idle_timeout: null, total_timeout: null, record: false };
  writeFileSync(join(run, 'config.json'), formatJson({ ...settings, ...more, ...config }));
  const having = (...wanted) => games.filter((game) => wanted.includes(outcomes[game]));
  const lists = { passed: having('won'), failed: having('lost'), incomplete: having('unfinished', 'error') };
  const totals = { score: lists.passed.length, total: games.length };
  writeFileSync(join(run, 'summary.json'), formatJson({ ended: '2026-03-01T10:10:00+00:00', ...lists, ...totals }));
  return run;
}

/** Freezes the built-in rubric with every recording compared, and gives its file. */
export async function comparingRubric() {
  const rubric = structuredClone(loadRubric('minigames').rubric);
  for (const rules of Object.values(rubric.games)) Object.assign(rules, { options: { compareRecording: true } });
  const file = join(tempDir(), 'rubric.json');
  await freezeAs(rubric, file);
  return file;
}

/** The episodes of a sheet that the run has, by game. */
export const playedIn = (sheet) =>
  Object.fromEntries(
    sheet.episodes
      .filter(({ problems }) => problems[0]?.message !== 'This cell was not played.')
      .map((episode) => [episode.game, episode]),
  );
