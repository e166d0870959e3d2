import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cookieIn, openScreen } from '../../src/system/x11.js';
import { BIN, start, tempDir, tickproof, until } from '../support/cli.js';
import { bench, framesIn, startXvfb } from './support.js';

const kinds = (record) => record.saves.snapshots.map(({ kind }) => kind);
const codes = (sheet) => sheet.episodes[0].problems.map(({ code }) => code);
const childrenOf = ({ pid }) => `${execFileSync('ps', ['-o', 'pid=', '--ppid', `${pid}`])}`.match(/\d+/g);
const isRunning = (pid) => existsSync(`/proc/${pid}/exe`);

function stubEnv(name: string, value: string): void {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Starts the command, and waits until it records. */
async function recording(flags: string[], ...more: string[]) {
  const short = more.includes('--chunk-seconds') ? [] : ['--chunk-seconds', '0.5'];
  const running = start(process.execPath, [BIN, ...flags, ...short, ...more]);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  await until(() => running.out.stderr.includes('Recording quest') || running.child.exitCode !== null, 'the recording');
  expect(running.out.stderr).toContain('Recording quest');
  return running;
}

test('a display of an odd size is recorded to its budget, with every frame in a chunk and a keyframe each half second', async () => {
  const { display } = await startXvfb('161x121x24');
  const { run, record, at, reach, sheet, out } = await bench({ budget: 3 });
  // This ffmpeg keeps a copy of all that the encoder makes.
  const [spy, stream, real] = [
    join(tempDir(), 'ffmpeg'),
    join(tempDir(), 'all.nut'),
    process.env.FFMPEG_PATH ?? 'ffmpeg',
  ];
  const script = `#!/bin/bash\ncase "$*" in *" -t "*) exec "${real}" "$@" > >(tee "${stream}");; esac\nexec "${real}" "$@"\n`;
  writeFileSync(spy, script, { mode: 0o755 });
  stubEnv('FFMPEG_PATH', spy);

  expect(await run({ display, chunkSeconds: 1, onRecording: () => reach(1) })).toMatchObject({
    ended: 'budget',
    seconds: 3,
  });
  reach(4);
  const { video, origin } = record();
  const frames = video.chunks.flatMap(({ file }) => framesIn(at(file)));
  expect(frames).toEqual(framesIn(stream).map(({ time, key }) => ({ time: expect.closeTo(time, 2), key })));
  const half = (n: number) => Math.floor(frames[n]?.time * 2);
  expect(frames.map(({ key }) => key)).toEqual(frames.map((_, n) => half(n) !== half(n - 1)));
  expect(video.chunks.length).toBeGreaterThan(1);
  expect(frames.at(-1).time).toBeLessThan(3);
  expect([origin, video.width, video.height, video.keyframeSeconds]).toEqual(['live', 160, 120, 0.5]);
  expect((await sheet()).score).toBe(25);
  expect(readdirSync(out).sort()).toEqual(['quest', 'run.json', 'run.seal.json']);
});

test('kill -9 keeps every sealed chunk and rung, leaves no ffmpeg, and a resume gets only the rest of the budget', async () => {
  const { display } = await startXvfb();
  const { flags, reach, state, record, sheet } = await bench();
  const { child, done } = await recording(flags, '--display', display);
  reach(2);
  await until(() => state().video?.chunks.length >= 2 && state().saves.snapshots.length === 2, 'two chunks and a save');
  const children = childrenOf(child);
  expect(children.length).toBeGreaterThanOrEqual(2);
  child.kill('SIGKILL');
  await done;
  await until(() => !children.some(isRunning), 'ffmpeg to end');
  const before = state();
  expect(codes(await sheet())).toEqual(['still-open']);
  expect((await tickproof([...flags, '--display', display])).stderr).toContain('is open. Go on with --resume');

  const resumed = await recording(flags, '--resume');
  const [, minutes, seconds] = /with 0:(\d+):([\d.]+) left/.exec(resumed.out.stderr).map(Number);
  expect(Math.abs(minutes * 60 + seconds - (600 - before.seconds))).toBeLessThan(0.11);
  reach(3);
  expect(await tickproof([...flags, '--end', 'finished'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Sealed'),
  });
  expect(await resumed.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Stopped quest') });

  const { chunks } = record().video;
  expect(chunks.slice(0, before.video.chunks.length)).toEqual(before.video.chunks);
  expect(chunks[before.video.chunks.length].start).toBe(before.seconds);
  expect(await sheet()).toMatchObject({ score: 75, episodes: [{ interruptions: [{ seconds: before.seconds }] }] });
});

test('Ctrl-C closes the open chunk and seals the save, and what the save gains before --end does not count', async () => {
  const { display } = await startXvfb();
  const { flags, reach, state, record, sheet } = await bench();
  const { child, done } = await recording(flags, '--display', display);
  reach(1);
  child.kill('SIGINT');
  expect(await done).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('--resume, or close it with --end finished'),
  });
  expect(state().video.chunks.length).toBeGreaterThan(0);
  reach(4);
  await tickproof([...flags, '--end', 'finished']);
  expect(kinds(record())).toEqual(['start', 'interval', 'end']);
  expect((await sheet()).score).toBe(25);
});

test('progress between a stop and its resume waits for a review', async () => {
  const { display } = await startXvfb();
  const { session, run, reach, record, sheet } = await bench();
  await session({ display }, () => reach(1));
  reach(2);
  await session({ resume: true });
  await run({ end: 'finished' });
  expect(kinds(record())).toEqual(['start', 'interval', 'resume', 'end']);
  expect(codes(await sheet())).toEqual(['progress-in-gap']);
});

test('kill -9 before a long chunk closes does not give its time back, and SIGTERM to ffmpeg too is a clean stop', async () => {
  const { display } = await startXvfb();
  const { flags, reach, state, record, sheet } = await bench();
  const long = ['--chunk-seconds', '600'];
  const { child, done } = await recording(flags, '--display', display, ...long);
  reach(1);
  await until(() => state().saves.snapshots.length === 2 && state().seconds > state().saves.snapshots[1].seconds);
  child.kill('SIGKILL');
  await done;
  const { seconds } = state();
  const resumed = await recording(flags, '--resume', ...long);
  await until(() => state().video, 'a first chunk');
  // As a service manager does. A child that lists a chunk may have ended by now.
  spawnSync('kill', ['-TERM', `${resumed.child.pid}`, ...childrenOf(resumed.child)]);
  expect((await resumed.done).code).toBe(3);
  await tickproof([...flags, '--end', 'finished']);
  expect(record().video.chunks[1].start).toBeGreaterThan(seconds);
  expect(await sheet()).toMatchObject({ score: 25, episodes: [{ interruptions: [{ seconds }] }] });
});

test('a capture that sleeps past its budget does not count what the save gained meanwhile', async () => {
  const { display } = await startXvfb();
  const { flags, reach, record, at, sheet } = await bench({ budget: 2 });
  const { child, done } = await recording(flags, '--display', display);
  child.kill('SIGSTOP');
  await sleep(3200);
  reach(4);
  child.kill('SIGCONT');
  expect((await done).code).toBe(0);
  expect(framesIn(at(record().video.chunks.at(-1).file)).at(-1).time).toBeLessThan(2);
  expect((await sheet()).score).toBe(0);
});

test('a display that goes away leaves the episode open with its chunks, and one that is not there changes nothing', async () => {
  // A number that no other server will be given in the meantime.
  const { display, kill } = await startXvfb('160x120x24', [`:${1000 + (process.pid % 50_000)}`]);
  const { run, state, record } = await bench();
  const lost = run({ display, onRecording: () => void kill() });
  await expect(lost).rejects.toThrow(`The display ${display} went away`);
  const before = state();
  expect(before.video.chunks).toHaveLength(1);

  const gone = `unix${display}`;
  await expect(run({ resume: true, display: gone })).rejects.toThrow('there is no X server there');
  await run({ end: 'finished' });
  expect(record()).toMatchObject({ video: before.video, interruptions: [] });
  const fresh = await bench();
  await expect(fresh.run({ display: gone })).rejects.toThrow('there is no X server there');
  expect(existsSync(fresh.out)).toBe(false);
});

test('a write that fails ends the recording, and leaves an episode that can be closed', async () => {
  const { display } = await startXvfb();
  const { run, at, sheet } = await bench();
  const failing = run({ display, chunkSeconds: 0.5, onRecording: () => writeFileSync(at('video'), '') });
  await expect(failing).rejects.toThrow(/^Cannot write .* What was sealed is kept/);
  rmSync(at('video'));
  await run({ end: 'finished' });
  expect((await sheet()).episodes[0].verdict).toBe('verified');
});

test('without ffmpeg, the message says how to get it', async () => {
  const { display } = await startXvfb();
  const { flags } = await bench();
  const result = await tickproof([...flags, '--display', display], { env: { FFMPEG_PATH: join(tempDir(), 'ffmpeg') } });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('apt install ffmpeg') });
});

test('the X client shows its cookie, and reads the screen that it is asked for', async () => {
  const counted = (text: string) => Buffer.concat([Buffer.from([0, text.length]), Buffer.from(text)]);
  const authority = (cookie: string) => {
    const file = join(tempDir(), 'authority');
    writeFileSync(
      file,
      Buffer.concat([Buffer.from([255, 255]), ...['', '', 'MIT-MAGIC-COOKIE-1', cookie].map(counted)]),
    );
    return file;
  };
  const right = authority('0123456789abcdef');
  const { display } = await startXvfb('160x120x24', ['-auth', right, '-wr', '-screen', '1', '33x21x24']);
  stubEnv('XAUTHORITY', authority('fedcba9876543210'));
  await expect(openScreen(display, 30_000)).rejects.toMatchObject({ code: 'EACCES' });
  stubEnv('XAUTHORITY', right);
  const screen = await openScreen(`${display}.1`, 30_000);
  const picture = await screen.picture();
  screen.close();
  expect([screen.width, screen.height, picture.length]).toEqual([33, 21, 33 * 21 * 4]);
  expect(picture.every((level, at) => at % 4 === 3 || level === 255)).toBe(true);

  const damaged = fc.tuple(fc.nat(50), fc.uint8Array({ maxLength: 30 }));
  const property = fc.property(damaged, ([keep, rest]) => {
    const cookie = cookieIn(Buffer.concat([readFileSync(right).subarray(0, keep), rest]), '1');
    if (keep >= 44) expect(String(cookie)).toBe('0123456789abcdef');
  });
  fc.assert(property, { seed: 3 });
});

test('a picture that is asked of a server that has gone fails, and so does an unreadable authority file', async () => {
  const { display, kill } = await startXvfb();
  const screen = await openScreen(display, 30_000);
  await kill();
  await expect(screen.picture()).rejects.toThrow();
  await expect(screen.picture()).rejects.toThrow();
  stubEnv('XAUTHORITY', tempDir());
  await expect(openScreen(display, 30_000)).rejects.toMatchObject({ code: 'EISDIR' });
});
