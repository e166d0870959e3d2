import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** What a script plays a game with. */
export interface Desk {
  /** Starts the game, with these files in its home folder, and begins to record once it has drawn itself. */
  launch(command: string[], files?: Record<string, string | Buffer>): Promise<void>;
  /** In xdotool's spelling, with a pause after each. */
  keys(...keys: string[]): Promise<void>;
  hold(key: string, seconds: number): Promise<void>;
  click(x: number, y: number, button?: number): Promise<void>;
  drag(from: number[], to: number[]): Promise<void>;
  wait(seconds: number): Promise<void>;
  /** The screen, in RGB. */
  look(): Promise<Buffer>;
  /** Saves a screenshot beside the recording. */
  shoot(name: string): Promise<void>;
}

export type Play = (desk: Desk) => Promise<void>;

const PAUSE_MS = 350;
const DRAWN_WITHIN_MS = 60_000;

/** A random deal can go against a script, which then throws and is given another. */
const TRIES = 8;

/** Plays a game on an X display of its own, and records it to `file`, unless that is there already. */
export async function recordPlay(file: string, size: number[], play: Play): Promise<void> {
  for (let tries = 1; !existsSync(file); tries++) {
    await recordOnce(file, size, play).catch((error) => {
      if (tries === TRIES) throw error;
    });
  }
}

async function recordOnce(file: string, [width, height]: number[], play: Play): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  const home = mkdtempSync(join(tmpdir(), 'tickproof-game-'));
  const screen = ['-screen', '0', `${width}x${height}x24`];
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', ...screen]);
  const display = `:${String((await once(xvfb.stdout, 'data'))[0]).trim()}`;
  const env = {
    PATH: `${process.env.PATH}:/usr/games`,
    HOME: home,
    DISPLAY: display,
    LANG: 'C.UTF-8',
    GSETTINGS_BACKEND: 'keyfile',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    NO_AT_BRIDGE: '1',
    SDL_AUDIODRIVER: 'dummy',
    SDL_RENDER_DRIVER: 'software',
    SDL_FRAMEBUFFER_ACCELERATION: '0',
  };
  const grab = ['-v', 'error', '-y', '-f', 'x11grab', '-draw_mouse', '0', '-probesize', '32', '-framerate', '10'];
  const grabbing = (...output: string[]) => [...grab, '-i', display, ...output];
  const xdotool = (...args: unknown[]) => run('xdotool', args.map(String), { env });
  const partial = `${file}.part.mkv`;
  let game: ChildProcess | undefined;
  let recorder: ChildProcess | undefined;

  const desk: Desk = {
    async launch([program, ...args], files = {}) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(home, name)), { recursive: true });
        writeFileSync(join(home, name), content);
      }
      await xdotool('mousemove', 30, 100);
      game = spawn(program, args, { env, cwd: home, stdio: 'ignore' });
      const deadline = Date.now() + DRAWN_WITHIN_MS;
      while (new Set(await desk.look()).size < 2) {
        if (Date.now() > deadline) throw new Error(`${program} drew nothing.`);
        await sleep(500);
      }
      await sleep(2000);
      const codec = ['-c:v', 'libx264', '-preset', 'ultrafast', '-crf', '16', '-g', '5', '-pix_fmt', 'yuv420p'];
      recorder = spawn('ffmpeg', grabbing(...codec, partial), { stdio: ['pipe', 'ignore', 'ignore'] });
      while (!existsSync(partial)) await sleep(100);
      await sleep(1000);
    },
    async keys(...keys) {
      for (const key of keys) await desk.hold(key, 0.06);
    },
    async hold(key, seconds) {
      await xdotool('keydown', key, 'sleep', seconds, 'keyup', key);
      await sleep(PAUSE_MS);
    },
    async click(x, y, button = 1) {
      await xdotool('mousemove', x, y, 'sleep', 0.1, 'click', button);
      await sleep(PAUSE_MS);
    },
    async drag(from, to) {
      await xdotool('mousemove', ...from, 'mousedown', 1, 'sleep', 0.1, 'mousemove', ...to, 'sleep', 0.1, 'mouseup', 1);
      await sleep(PAUSE_MS);
    },
    wait: (seconds) => sleep(seconds * 1000),
    async look() {
      const raw = grabbing('-frames:v', '1', '-pix_fmt', 'rgb24', '-f', 'rawvideo', '-');
      return (await run('ffmpeg', raw, { encoding: 'buffer', maxBuffer: width * height * 4 })).stdout;
    },
    async shoot(name) {
      await run('ffmpeg', grabbing('-frames:v', '1', '-pix_fmt', 'rgb24', join(dirname(file), name)));
    },
  };
  try {
    await play(desk);
    await sleep(2000);
    recorder.stdin.end('q');
    await once(recorder, 'exit');
    renameSync(partial, file);
  } finally {
    for (const child of [recorder, game]) child?.kill('SIGKILL');
    xvfb.kill();
    rmSync(partial, { force: true });
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
