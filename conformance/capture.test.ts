import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Frame } from '../src/model/engine.js';
import { tileError, tiler, tilingFor } from '../src/video/tiles.js';
import { mp4File } from '../src/video/write/encoding.js';
import { frameWriter } from '../src/video/write/frames.js';
import { checkFile, foreignVideo, framesOf, played } from '../tests/capture/replays.js';
import { ffmpeg, startXvfb } from '../tests/capture/support.js';
import { FIRST_GAMES, masher } from '../tests/games/players.js';
import { BIN, ROOT, start, tempDir, tickproof, until, verifyJson } from '../tests/support/cli.js';
import { condaBin } from './support.js';

const newest = () => join(condaBin('ffmpeg'), 'ffmpeg');
const BUILDS: [string, () => string][] = [
  ["Debian's ffmpeg", () => 'ffmpeg'],
  ["conda-forge's newest ffmpeg", newest],
];

/** Flood, from Simon Tatham's puzzles, on four stripes that must be flooded in three moves. */
async function flood(display: string) {
  const env = {
    ...process.env,
    DISPLAY: display,
    HOME: tempDir(),
    NO_AT_BRIDGE: '1',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
  };
  const game = spawn('/usr/games/sgt-flood', ['4x4c3m0:0121012101210121,3'], { env, stdio: 'ignore' });
  onTestFinished(() => void game.kill());
  const xdotool = (words: string) => execFileSync('xdotool', words.split(' '), { env, timeout: 60_000 });
  xdotool('search --sync --onlyvisible --name Flood windowsize --sync 640 480');
  await sleep(1000);
  return {
    /** Clicks stripes, by their place from the left, and waits for the flashing to end. */
    async click(...stripes: number[]) {
      for (const stripe of stripes) {
        xdotool(`mousemove ${195 + 83 * stripe} 230 click 1`);
        await sleep(400);
      }
      await sleep(1500);
    },
    async undo() {
      xdotool('key u u u');
      await sleep(1500);
    },
  };
}

const [WIN, LOSS] = [
  [1, 2, 3],
  [2, 1, 2],
];

test("the docs' rubric grades a real game, captured as it is played, under both builds of ffmpeg", async () => {
  const { display } = await startXvfb('640x480x24');
  const game = await flood(display);
  const cwd = tempDir();
  for (const [moves, shot] of [
    [WIN, 'won.png'],
    [LOSS, 'lost.png'],
  ] as const) {
    await game.click(...moves);
    ffmpeg('-f', 'x11grab', '-draw_mouse', '0', '-i', display, '-frames:v', '1', join(cwd, shot));
    await game.undo();
  }
  const [, rubric] = /```json\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/guides/capture.md'), 'utf8'));
  writeFileSync(join(cwd, 'puzzles.json'), rubric);
  expect(await tickproof(['rubric', 'freeze', 'puzzles.json'], { cwd })).toMatchObject({ code: 0 });

  async function startCapture([build, program]: (typeof BUILDS)[number]) {
    const [out, options] = [tempDir(), { cwd, env: { FFMPEG_PATH: program() } }];
    const flags = ['capture', '--rubric', 'puzzles.json', '--game', 'flood', '--out', out];
    const capture = start(process.execPath, [BIN, ...flags, '--display', display, '--chunk-seconds', '2'], options);
    onTestFinished(() => void capture.child.kill());
    await until(() => capture.out.stderr.includes('Recording') || capture.child.exitCode !== null, 'the recording');
    return {
      async end() {
        expect(await tickproof([...flags, '--end', 'finished'], options)).toMatchObject({ code: 0 });
        expect(await capture.done).toMatchObject({ code: 0 });
      },
      async expectSheet(score: number, screen: string) {
        const episode = { verdict: 'verified', origin: 'live', video: { results: [{ screen }] } };
        const { sheet } = await verifyJson([out, '--rubric', 'puzzles.json'], options);
        expect(sheet, build).toMatchObject({ score, episodes: [episode] });
      },
    };
  }

  // Both builds record the one play.
  for (const [moves, score, screen] of [
    [WIN, 100, 'won'],
    [LOSS, 0, 'lost'],
  ] as const) {
    const captures = await Promise.all(BUILDS.map(startCapture));
    await game.click(...moves);
    await Promise.all(captures.map(({ end }) => end()));
    await Promise.all([game.undo(), ...captures.map(({ expectSheet }) => expectSheet(score, screen))]);
  }
});

test("the tests of capture that run ffmpeg pass with conda-forge's newest", async () => {
  const files = ['against-replay', 'display', 'import', 'logs'].map((name) => `tests/capture/${name}.test.ts`);
  const args = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--project', 'tests', ...files];
  const { code, stdout, stderr } = await start(process.execPath, args, { cwd: ROOT, env: { FFMPEG_PATH: newest() } })
    .done;
  expect(code, stdout + stderr).toBe(0);
});

/** TICKPROOF_MARGIN_TICKS=1000 measures more of each game. */
const TICKS = Number(process.env.TICKPROOF_MARGIN_TICKS ?? 60);

/** The greatest difference between the pictures of two replays, as a share of the tolerance. */
function apart(one: Frame[], other: Frame[]): number {
  const [a, b] = [tiler(one[0]), tiler(other[0])];
  const shares = one.slice(0, other.length).map((frame, n) => tileError(a(frame), b(other[n]), tilingFor(frame)));
  return Math.max(...shares);
}

/** The picture that the solver and a random player have each reached after five seconds, or when one of them is done. */
async function afterOtherInputs(game: string): Promise<[Frame[], Frame[]]> {
  const requests = [played(game, '3', 300), played(game, '3', 300, masher(game))];
  const last = Math.min(...requests.map(({ ticks }) => ticks));
  const [solved, mashed] = await Promise.all(requests.map((request) => framesOf({ ...request, ticks: last }, last)));
  return [solved, mashed];
}

describe('the margins of the comparison with a replay', () => {
  test.each(FIRST_GAMES)(
    'honest video of %s is well within the tolerance, and other play well beyond it',
    async (game) => {
      onTestFinished(() => void vi.unstubAllEnvs());
      const request = played(game, '3', TICKS);
      const frames = await framesOf(request);
      const honest = [];
      for (const [, program] of BUILDS) {
        vi.stubEnv('FFMPEG_PATH', program());
        const own = join(tempDir(), 'own.mp4');
        const writer = frameWriter(mp4File(own), 60);
        for (const frame of frames) await writer.write(frame);
        await writer.close();
        honest.push(await checkFile(request, own), await checkFile(request, await foreignVideo(frames)));
      }
      const forged = {
        seed: apart(frames, await framesOf(played(game, '4', 1))),
        inputs: apart(...(await afterOtherInputs(game))),
        late: apart(frames.slice(1), frames),
      };
      const shown = (shares: number[]) => shares.map((share) => share.toFixed(2)).join(' ');
      console.log(
        `${game}: honest ${shown(honest)}; other seed, other inputs, a tick late ${shown(Object.values(forged))}`,
      );
      expect(Math.max(...honest)).toBeLessThan(0.8);
      expect(Math.min(...Object.values(forged))).toBeGreaterThan(1.2);
    },
  );
});
