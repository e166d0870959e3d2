// Real games, each played for forty seconds by a script and recorded by `record`. The last ten seconds hold a result.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { tickproof, work } from './measure.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { freedoom, minetest } = JSON.parse(readFileSync(here('../../rubrics/desktop-6.json'), 'utf8')).games;

/** When the result is up, in seconds from the start of the last chunk. */
export const RESULT_SECONDS = 4.5;
const hold = (key, from, seconds = 0.1) => [
  [from, `down ${key}`],
  [from + seconds, `up ${key}`],
];
const every = (seconds, from, to, steps) =>
  Array.from({ length: Math.ceil((to - from) / seconds) }, (_, n) => steps(from + n * seconds, n)).flat();

/** Frame 14 is the pistol's shot, and BrainDie ends a level. */
const SHOT_ENDS_LEVEL = 'Patch File for DeHackEd v3.0\n\n[CODEPTR]\nFrame 14 = BrainDie\n';
const SUPERTUX = '/usr/games/supertux2 --renderer sdl --geometry 640x480 --disable-sound --disable-music';

/** `header` is in pixels of a 640x480 screen. */
export const REAL_GAMES = {
  freedoom: {
    launch: [...freedoom.launch, '-deh', 'exit.bex'],
    home: { ...freedoom.desktop.home, 'exit.bex': SHOT_ENDS_LEVEL },
    steps: [
      ...every(3, 1, 30, (at, n) => [...hold('Up', at, 1.5), ...hold(n % 3 ? 'Left' : 'Right', at + 1.2, 1.2)]),
      ...hold('Control_L', 31.5, 0.3),
      ...every(0.5, 36, 37.5, (at) => hold('space', at, 0.2)),
      ...hold('Up', 38, 2),
    ],
    header: [234, 47, 172, 41],
  },
  fifteen: {
    launch: ['/usr/games/sgt-fifteen', '4x4:1,2,3,4,5,6,7,8,9,10,11,12,13,14,0,15'],
    steps: [
      ...every(2.5, 1.5, 30, (at, n) => hold(['Down', 'Right', 'Down', 'Up', 'Left', 'Up'][n % 6], at)),
      ...hold('Left', 32),
      ...hold('u', 36),
    ],
    header: [10, 274, 96, 19],
    text: 'COMPLETED!',
  },
  // No script gets to the end of its level, so the pause menu stands in for a result.
  supertux: {
    launch: [...SUPERTUX.split(' '), '/usr/share/games/supertux2/levels/world1/welcome_antarctica.stl'],
    steps: [
      ...every(1, 2, 31, (at) => hold('space', at, 0.5)),
      ...every(6, 4, 28, (at) => [...hold('Right', at, 3.5), ...hold('Left', at + 3.6, 2.2)]),
      ...hold('Escape', 32.5, 0.3),
      ...hold('Escape', 36, 0.3),
    ],
    header: [247, 299, 143, 25],
    text: 'Abort Level',
  },
  // Nothing in the grader was made faster with this one in view. Here too the pause menu stands in for a result.
  minetest: {
    launch: minetest.launch,
    home: minetest.desktop.home,
    env: minetest.desktop.env,
    steps: [
      ...every(3, 2, 30, (at, n) => [
        ...hold('w', at, 2),
        ...hold('space', at + 0.5, 1),
        ...hold(n % 2 ? 'a' : 'd', at + 2.1, 0.8),
      ]),
      ...hold('Escape', 32.5, 0.3),
      ...hold('Escape', 36, 0.3),
    ],
    header: [342, 118, 114, 23],
    text: 'Game paused',
  },
};

/** Records a game, and copies its first chunks to these paths. */
export function recordGame(name, paths) {
  const { launch, home, steps, env = freedoom.desktop.env } = REAL_GAMES[name];
  const { evidence, budgetSeconds, brief, files, ladder } = freedoom;
  const desktop = { env, home };
  const games = { [name]: { evidence, budgetSeconds, brief, files, ladder, launch, desktop } };
  const [rubric, out] = [join(work, `${name}.json`), join(work, name)];
  writeFileSync(rubric, JSON.stringify({ format: 'tickproof-rubric/1', name, version: '1', aggregate: 'mean', games }));
  tickproof(['rubric', 'freeze', rubric]);
  const script = [...steps.toSorted(([a], [b]) => a - b), [40.5]];
  const agent = quote([process.execPath, here('script-agent.js'), JSON.stringify(script)]);
  tickproof(['record', '--rubric', rubric, '--agent', agent, '--out', out], { codes: [0, 3] });
  for (const [n, path] of paths.entries()) copyFileSync(join(out, name, 'video', `00000${n}.mkv`), path);
}
