import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openWindow } from '../../src/record/connections/x11/window.js';
import { connectTo, openCamera, socketOf, takePicture } from '../../src/system/x11.js';
import { startXvfb } from '../../src/system/x11-server.js';
import {
  allAtOnce,
  isRunning,
  newPath,
  played,
  playedHere,
  sheetOf,
  shortRubric,
  startRecord,
} from '../record/support.js';
import { tempDir, tickproof, until } from '../support/cli.js';
import { inputLines, onDesktop, scrotAgent, sendSolution } from './support.js';

allAtOnce();
const rubric = await shortRubric();
const onX = (agent, options = {}) => playedHere({ agent, via: 'x11', pace: 'ticks:20', rubric, ...options });
const FINISH = 'xdotool key F1 F1 F1';

// On a thread of its own, since the agent would go on looking at an old picture while other tests held this one.
test.concurrent('scrot and xdotool win from the pixels, and the run has no response times', async () => {
  const { episode, sheet } = await played({ agent: scrotAgent, via: 'x11', pace: 'ticks:7', games: ['balloons'] });
  expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome: 'won' });
  expect(sheet).toMatchObject({ latency: null, weightedScore: null });
});

test.concurrent.each(['anagram', 'mines'])("the solver's inputs win %s", async (game) => {
  const { episode, ticks } = await sendSolution(game, 'x11');
  expect(episode).toMatchObject({ verdict: 'verified', outcome: 'won', ticks });
});

test.concurrent('each event lands on its turn, a held key does not repeat, and what the game lacks is ignored', async () => {
  const { out } = await onX(
    'xdotool mousemove 1 2 mousemove 5 6 click 3 click 2 click 4 key Tab KP_Enter F1 && xdotool keydown a sleep 0.9 && ' +
      'xdotool key F1 && xdotool keyup a key exclam && xdotool mousemove_relative -- -9 4 key F1',
  );
  expect(inputLines(out)).toEqual([
    ...['0 move 5 6', '0 press right 5 6', '0 release right 5 6', '0 down ENTER', '0 up ENTER', '20 down A', '40 up A'],
    ...['40 down SHIFT', '40 down 1', '40 up SHIFT', '40 up 1', '40 move 0 10'],
  ]);
});

test.concurrent('a game of numbered actions takes the digit keys', async () => {
  const options = { rubric: 'starter-v1', pace: undefined, games: ['coin-run'], seeds: ['1'] };
  const { out } = await onX('xdotool key 2 F1 a 9 F1 1 F1', options);
  expect(inputLines(out, 'coin-run-1')).toEqual(['0 2', '2 1']);
});

test.concurrent('a desktop game gets any key, the wheel and relative moves, and its picture is exact at any size', async () => {
  const frame = { width: 1001, height: 333, rgb: randomBytes(1001 * 333 * 3) };
  const shot = newPath('shot.ppm');
  const inputs = 'mousemove 990 5 mousemove_relative 50 0 mousemove_relative 50 0 click 5 click 2 key F1 ctrl+comma';
  const { actions } = await onDesktop('x11', `scrot ${shot} && xdotool ${inputs}`, frame);
  expect(readFileSync(shot).subarray(-frame.rgb.length).equals(frame.rgb)).toBe(true);
  expect(actions).toEqual([
    ...[
      'move 990 5',
      'move-by 50 0',
      'move-by 50 0',
      'scroll down 1000 5',
      'press middle 1000 5',
      'release middle 1000 5',
    ],
    ...['down F1', 'up F1', 'down Control_L', 'down comma', 'up Control_L', 'up comma'],
  ]);
});

test.concurrent('a display takes only its own cookie, and has no shared memory', async () => {
  const servers = await Promise.all([1, 2].map(() => startXvfb({ width: 8, height: 8 })));
  const [own, other] = servers.map(({ env }) => env);
  try {
    await expect(connectTo(own.DISPLAY, 20_000, other.XAUTHORITY)).rejects.toMatchObject({ code: 'EACCES' });
    const { client, request } = await connectTo(own.DISPLAY, 20_000, own.XAUTHORITY);
    const extensions = await request((reply) => client.ListExtensions(reply));
    expect([extensions.includes('XTEST'), extensions.includes('MIT-SHM')]).toEqual([true, false]);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
  expect(servers.flatMap(({ paths }) => paths).filter(existsSync)).toEqual([]);
});

test.concurrent.each([true, false])(
  'a camera takes the same picture as a request, with shared memory %s',
  async (sharedMemory) => {
    const server = await startXvfb({ width: 40, height: 30, sharedMemory });
    try {
      const connection = await connectTo(server.env.DISPLAY, 20_000, server.env.XAUTHORITY, { sharesMemory: true });
      openWindow(connection)({ width: 40, height: 30, rgb: randomBytes(40 * 30 * 3) });
      const camera = await openCamera(connection);
      const [picture, next] = [await camera.take(), await camera.take()];
      expect(picture.equals(await takePicture(connection))).toBe(true);
      expect([new Set(picture).size > 200, picture === next]).toEqual([true, sharedMemory]);
      await camera.close();
    } finally {
      await server.stop();
    }
  },
);

describe.concurrent('how an episode ends', () => {
  test.each([
    [
      'no-such-program',
      'ticks:20',
      'unscored',
      { how: 'agent-never-started', cause: expect.stringContaining('not found') },
    ],
    ['sleep 2.5; exit 1', 'ticks:20', 'unscored', { how: 'agent-never-started' }],
    ['xdotool key F1; exit 127', 'ticks:20', 'verified', { how: 'agent-crashed' }],
    ['xdotool key F1', 'ticks:20', 'verified', { how: 'agent-exited' }],
    [
      'xdotool key F1; exit 4',
      'clock:20',
      'verified',
      { how: 'game-over', cause: expect.stringMatching(/left at.*code 4/) },
    ],
    ['xdotool getwindowfocus -f windowkill; sleep 99', 'ticks:20', 'verified', { how: 'protocol-error' }],
  ])('%s at %s', async (agent, pace, verdict, ended) => {
    expect((await onX(agent, { pace })).episode).toMatchObject({ verdict, ended });
  });

  test.each([
    [{ idleTimeout: 0.5 }, 'idle-timeout'],
    [{ totalTimeout: 0.5 }, 'total-timeout'],
  ])('%j', async (timeouts, how) => {
    const { episode } = await onX('xdotool key F1 sleep 99', timeouts);
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how } });
  });
});

test.concurrent('an isolated agent plays, with a video, beside another', async () => {
  const { sheet } = await played({
    ...{ agent: `scrot /tmp/shot.ppm && ${FINISH}`, via: 'x11', pace: 'ticks:4' },
    ...{ rubric: await shortRubric({ seeds: ['1', '2'], limitTicks: 12 }), witnessed: true, video: true, jobs: 2 },
  });
  expect(sheet.isolation).toBe('bubblewrap');
  const done = { verdict: 'verified', ticks: 12, checks: expect.arrayContaining(['video', 'timing']) };
  expect(sheet.episodes).toMatchObject([done, done]);
});

test.concurrent('without Xvfb nothing is written, and the message says what to install', async () => {
  const out = newPath();
  const args = ['record', '--agent', 'true', '--via', 'x11', '--ticks', '3', '--out', out];
  const { code, stderr } = await tickproof(args, { env: { PATH: tempDir() } });
  expect([code, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toMatch(/needs Xvfb.*Install it/);
});

/** Starts a run whose agent holds a key over one turn and waits, and which finishes once it is started again. */
async function midEpisode() {
  const note = newPath('note');
  const first = `xdotool keydown a sleep 1 key F1; echo "$$ $DISPLAY $XAUTHORITY" > ${note}.new; mv ${note}.new ${note}`;
  const agent = `if test -e ${note}; then ${FINISH}; else ${first}; xdotool behave $(xdotool getwindowfocus -f) blur getmouselocation; exit 1; fi`;
  const run = startRecord({ agent, via: 'x11', pace: 'ticks:20', rubric });
  const { out, again } = run;
  await until(() => existsSync(note) && existsSync(join(out, 'lamps-0/turns.txt')));
  const [agentPid, display, authority] = readFileSync(note, 'utf8').trim().split(' ');
  const serverPid = Number(execFileSync('pgrep', ['-P', `${run.child.pid}`, '-x', 'Xvfb']));
  return { run, out, again, agentPid, serverPid, files: [socketOf(display.slice(1)), dirname(authority)] };
}

test.concurrent('after kill -9 nothing is left, and a resume keeps the time and lets go of the keys', async () => {
  const { run, out, again, agentPid, serverPid, files } = await midEpisode();
  run.child.kill('SIGKILL');
  await until(() => ![agentPid, serverPid].some(isRunning) && !files.some(existsSync), 'everything to go');
  const { episode } = await playedHere(again);
  expect(episode).toMatchObject({ verdict: 'verified', ticks: 60, interruptions: [{ tick: 20 }] });
  expect(episode.wallSeconds).toBeGreaterThan(1);
  expect(inputLines(out)).toEqual(['0 down A', '20 up A']);
});

test.concurrent("a dead display leaves the episode open, and is not the agent's zero", async () => {
  const { run, out, again, serverPid } = await midEpisode();
  process.kill(serverPid, 'SIGKILL');
  const { code, stderr } = await run.done;
  expect(stderr).toContain('display died: Xvfb was killed by SIGKILL');
  expect([code, (await sheetOf(out, rubric)).episodes[0].verdict]).toEqual([3, 'unscored']);
  expect((await playedHere(again)).episode).toMatchObject({ verdict: 'verified', ticks: 60 });
});

test.concurrent.each([
  ['ticks:20', 'mousedown 1 key F1 sleep 0.05 mouseup 1 key F1', 120],
  ['clock:60', 'mousedown 1 sleep 0.05 mouseup 1', 180],
])('an agent that clicks once a second at %s is shown as that slow', async (pace, click, limitTicks) => {
  const { sheet } = await played({
    agent: `xdotool ${`${click} sleep 1 `.repeat(3)}`,
    via: 'x11',
    pace,
    rubric: await shortRubric({ limitTicks }),
  });
  expect(sheet).toMatchObject({ latency: null, weightedScore: null });
  // Nearer the second between clicks than the 0.05 s within one. An input that is heard late shortens the gap after it.
  expect(sheet.activity.secondsBetween).toBeGreaterThan(0.525);
  expect(sheet.activity.perMinute).toBeLessThan(180);
});
