import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { readFrames } from '../../src/formats/native/episode.js';
import { validate } from '../../src/model/generated/audit.js';
import { parseTime } from '../../src/model/position.js';
import { exactTime } from '../../src/model/wording.js';
import { record } from '../../src/record/record.js';
import { digestFrame } from '../../src/replay/frame-digest.js';
import { decodeImage } from '../../src/system/image.js';
import { powerShellWord, shellWord } from '../../src/web/viewer/review-command.js';
import { rubricWith } from '../saves/support.js';
import { ROOT, start, tempDir, tickproof, verifyJson } from '../support/cli.js';
import { copyOf, filesIn, KEY } from '../support/runs.js';
import { audited, DISPUTED, HOSTILE, htmlOf, PARTING, viewing } from './evidence.js';

const audit = (...args) => tickproof(['audit', ...args]);
const MAZE = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 120 };

test('the terminal gives the verdict, the first tick that differs and the inputs around it', async () => {
  const { code, stdout } = await audit(DISPUTED, 'bricks-0');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^bricks-0: rejected\n\nThe evidence first differs from the replay at tick 601\./);
  expect(stdout).toContain('It claims "won" at tick 1641, and replays as "unfinished" at tick 1641.');
  expect(stdout).toMatch(/594 {2}move 62 464\n 601 {2}<- the first difference/);
  expect(stdout).toContain('An audit is private');
  expect(stdout).toMatch(/\n\S*tickproof review \S+ bricks-0 --reject --reason '' --out reviews\n$/);
});

test('--json fits its schema, with the first divergent tick or null, and the exit code is the verdict’s', async () => {
  const [rejected, verified] = await Promise.all(['bricks-0', 'lamps'].map((id) => audit(DISPUTED, id, '--json')));
  const [bad, good] = [rejected, verified].map(({ stdout }) => JSON.parse(stdout));
  expect([validate(bad), validate(good), rejected.code, verified.code]).toEqual([true, true, 1, 0]);
  expect(bad).toMatchObject({ verdict: 'rejected', firstDivergentTick: PARTING, tick: PARTING });
  expect(good).toMatchObject({ verdict: 'verified', firstDivergentTick: null, divergence: null });
  expect(good.private).toContain('held-out');
});

test('--png writes the very frame that was recorded at that tick, by tick or by game time', async () => {
  const files = { read: (name) => readFileSync(join(DISPUTED, name)) };
  const recorded = readFrames(files, 'bricks-0/', 1641);
  const folder = tempDir();
  await audit(DISPUTED, 'bricks-0', '--tick', '600', '--png', join(folder, 'tick.png'));
  await (await audited(DISPUTED, 'bricks-0', { seconds: 1.5 })).writePng(join(folder, 'time.png'));
  const digestOf = async (name) => digestFrame('flat', await decodeImage(readFileSync(join(folder, name))));
  expect([await digestOf('tick.png'), await digestOf('time.png')]).toEqual([recorded[600], recorded[90]]);
  expect(readFileSync(join(folder, 'tick.png'), 'latin1')).toContain(
    'the replayed frame at tick 600. An audit is private',
  );
});

test('--mp4 has a frame for each tick, under a caption that shows the inputs and turns red at the trouble', async () => {
  const file = join(tempDir(), 'a: film.mp4');
  const { code, stderr } = await audit(DISPUTED, 'bricks-0', '--mp4', file, '--around', '0.25');
  expect([code, stderr]).toEqual([1, `Wrote a film of the replayed frames to ${file}. Keep it private.\n`]);
  const raw = ['-v', 'error', '-i', file, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'];
  const frames = execFileSync('ffmpeg', raw, { maxBuffer: 1 << 28 });
  const [row, size] = [640 * 3, 640 * 3 * 552];
  expect(frames.length / size).toBe(31);
  const isRed = (n) => frames[n * size + 482 * row] > 200;
  expect([isRed(14), isRed(15)]).toEqual([false, true]);
  const inputLine = (n) => frames.subarray(n * size + 508 * row, n * size + 522 * row);
  expect(inputLine(9).filter((value) => value > 200).length).toBeGreaterThan(2000);
  expect(inputLine(9).equals(inputLine(0))).toBe(false);
  expect(readFileSync(file, 'latin1')).toContain('An audit is private');
});

test.each([
  [['--tick', '1642'], 'whole ticks from 0 to 1641, and 1642 is not one'],
  [['--tick', '1.5'], '1.5 is not one'],
  [['--at', '1:00'], 'times up to 0:00:27.350'],
  [['--at', 'noon'], '--at takes a time'],
  [['--tick', '1', '--at', '1'], 'either --tick or --at'],
  [['--png', 'x', '--html', './x'], 'a file of its own'],
])('%s is a wrong call', async (flags, message) => {
  const { code, stdout, stderr } = await audit(DISPUTED, 'bricks-0', ...flags);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
});

test('nothing is written into the evidence, even through a link, and then nothing is written at all', async () => {
  const run = copyOf(DISPUTED);
  const [before, folder] = [filesIn(run), tempDir()];
  symlinkSync(run, join(folder, 'link'));
  const outputs = ['--png', join(folder, 'a.png'), '--html', join(folder, 'link/a.html')];
  const { code, stderr } = await audit(run, 'bricks-0', ...outputs);
  expect([code, filesIn(run), existsSync(join(folder, 'a.png'))]).toEqual([2, before, false]);
  expect(stderr).toContain('would be written into the evidence');
});

test('a bundle gives the same audit as its folder', async () => {
  const out = join(tempDir(), 'run.zip');
  await signRun(DISPUTED, out, { key: KEY });
  const [zipped, plain] = [await audited(out, 'bricks-0'), await audited(DISPUTED, 'bricks-0')];
  expect({ ...zipped.report, review: '' }).toEqual({ ...plain.report, review: '' });
});

test('an episode of a rejected run is rejected, though its own checks pass', async () => {
  const run = copyOf(DISPUTED);
  writeFileSync(join(run, `${HOSTILE.replaceAll('/', '')}.txt`), '');
  const { report, text } = await audited(run, 'lamps-0');
  expect([report.verdict, report.episode.verdict]).toEqual(['rejected', 'verified']);
  expect(text()).not.toContain('Score');
  expect(report.problems).toMatchObject([{ code: 'file-unlisted' }]);
});

test('hostile names stay text in every output, and the review command runs once it has a reason', async () => {
  const rubric = await rubricWith({ maze: { ...MAZE, heldOut: { alias: 'secret-a' } } });
  const out = join(tempDir(), `it's $(touch x) \`a\` "b" !\n\x1b[2J<img src=x onerror=alert(1)>`);
  const agent = 'builtin:random';
  await record({ agent, pace: 'clock:60', rubric, key: KEY, out, name: HOSTILE });
  writeFileSync(join(out, 'maze-0', '<img src=x onerror=alert(1)>'), '');

  const flags = [out, 'secret-a', '--rubric', rubric];
  const env = { PATH: `${join(ROOT, 'bin')}:${process.env.PATH}` };
  vi.stubEnv('PATH', env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [text, json] = await Promise.all([tickproof(['audit', ...flags], { env }), audit(...flags, '--json')]);
  expect(text.stdout + json.stdout).not.toContain('\x1b');
  expect(text.stdout).toContain('=1+1<script>alert(1)</script>\\u001b[2J**b**');
  expect(JSON.parse(json.stdout)).toMatchObject({ agent: HOSTILE, episode: { id: 'maze-0' } });

  const file = await htmlOf(await audited(out, 'secret-a', { rubric }));
  expect(readFileSync(file, 'utf8').match(/<(script|img)/g)).toEqual(['<script', '<script']);
  const { page, errors, shown } = await viewing(file);
  await shown(120);
  expect(await page.textContent('.heading')).toContain('=1+1<script>alert(1)</script>');
  expect(await page.textContent('.findings')).toContain('<img src=x onerror=alert(1)>');
  expect(await page.textContent('#command')).toBe(text.stdout.trimEnd().split('\n').at(-1));
  const reason = `-1: it's "$HOME" & more`;
  const cwd = tempDir();
  const runCopied = async () => start('bash', ['-c', await page.textContent('#command')], { cwd, env }).done;
  expect([(await runCopied()).code, existsSync(join(cwd, 'reviews'))]).toEqual([2, false]);
  await page.fill('#reason', reason);
  const ran = await runCopied();
  expect([ran.code, errors, existsSync(join(cwd, 'x'))]).toEqual([0, [], false]);
  const { sheet } = await verifyJson([out, '--rubric', rubric, '--reveal', '--reviews', join(cwd, 'reviews')]);
  expect(sheet.episodes[0].reviews).toMatchObject([{ decision: 'reject', reason }]);
});

test('any word comes through a shell unchanged', () => {
  const word = fc.oneof(fc.string(), fc.string({ unit: 'binary' })).filter((text) => !text.includes('\0'));
  const words = ['', '~', '*', 'a=b', '#', '{a,b}', ...fc.sample(word, { seed: 7, numRuns: 500 })];
  const command = `printf '%s\\0' ${words.map(shellWord).join(' ')}`;
  expect(command).not.toMatch(/\p{Cc}/u);
  expect(execFileSync('bash', ['-c', command], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});

test('for PowerShell, a word is in double quotes, and nothing in it is run', () => {
  const words = ['lamps-0', 'a,b', "it's", '$(x) `n', 'a"“b', '\x1b['];
  expect(words.map(powerShellWord)).toEqual([
    'lamps-0',
    '"a,b"',
    `"it's"`,
    '"`$(x) ``n"',
    '"a`"`“b"',
    '"$([char]27)["',
  ]);
});

test('a time reads back as it was written, and other text is no time', () => {
  const property = fc.property(
    fc.nat(86_400_000),
    (milliseconds) => parseTime(exactTime(milliseconds)) === milliseconds,
  );
  fc.assert(property, { seed: 7 });
  expect(['1:02:03', '02:03.5', '90', ' 0:00:11.8 '].map(parseTime)).toEqual([3_723_000, 123_500, 90_000, 11_800]);
  expect(['', '1:60', '1:2', '-1', '1:00:00:00', '1,5', '1e3'].map(parseTime)).toEqual(Array(7).fill(null));
});
