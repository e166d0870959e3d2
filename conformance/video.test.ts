import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textRead } from '../src/screens/read/votes.js';
import { tryScreens } from '../src/screens/try-rules.js';
import { ffmpegVersion } from '../src/video/ffmpeg.js';
import { FOREIGN, game, grade, play, step, tape, tapeWith } from '../tests/video/clips.js';
import { condaBin, sample } from './support.js';
import { type Label, rubricOf, type Setting, splice } from './video-screens.js';

const folder = sample('screens');
const labels: Label[] = JSON.parse(readFileSync(join(folder, 'labels.json'), 'utf8')).images;
const results = labels.filter(({ outcome }) => outcome !== 'none');
const games = [...new Set(results.map((label) => label.game))];
const DEMO = join(folder, 'breakout__demo.gif');

const h264 = (crf: number, keyframes: number) => [
  '-c:v',
  'libx264',
  '-preset',
  'veryfast',
  '-crf',
  `${crf}`,
  '-g',
  `${keyframes}`,
];
const SETTINGS: Setting[] = [
  { name: '1080p with bars, H.264 at CRF 23', height: 1080, bars: true, codec: h264(23, 5) },
  { name: '720p, H.264 at CRF 18', height: 720, codec: h264(18, 5) },
  { name: '720p, H.264 at CRF 35', height: 720, codec: h264(35, 250) },
  {
    name: '480p, VP9 at CRF 40',
    height: 480,
    codec: ['-c:v', 'libvpx-vp9', '-deadline', 'realtime', '-cpu-used', '8', '-crf', '40', '-b:v', '0'],
  },
  { name: '360p, H.264 at CRF 28', height: 360, codec: h264(28, 250) },
];

type Part = [file: string, seconds: number];
const showing = ({ file }: Label, seconds: number): Part => [join(folder, file), seconds];

async function readAllNine(setting: Setting) {
  const counts = { read: 0, falseResults: 0, reviews: 0 };
  for (const title of games) {
    const own = results.filter((label) => label.game === title);
    const stills = labels.filter((label) => label.game === title && label.outcome === 'none');
    const between: Part[] = [[DEMO, 0.7], ...stills.map((label) => showing(label, 0.5))];
    const parts = [...own.flatMap((label) => [...between, showing(label, 0.5)]), ...between.slice(-1)];
    const round = between.reduce((sum, [, seconds]) => sum + seconds, 0.5);
    const graded = await grade(
      await tapeWith([(path) => splice(path, parts, own[0] as Label, setting)]),
      rubricOf(folder, own),
    );
    const found = graded.video?.results ?? [];
    const right = found.filter(
      ({ screen, seconds }) =>
        Math.abs((own.findIndex(({ file }) => file === screen) + 1) * round - 0.5 - seconds) < 0.15,
    );
    counts.read += own.filter(({ file, header }) =>
      right.some(({ screen, reading }) => screen === file && textRead(reading ?? '', [header])),
    ).length;
    counts.falseResults += found.length - right.length;
    counts.reviews += graded.problems.length;
  }
  console.log(
    `${setting.name}: ${counts.read} of 9 read, ${counts.falseResults} false, ${counts.reviews} sent to review`,
  );
  expect(counts).toEqual({ read: 9, falseResults: 0, reviews: 0 });
}

describe('real result screens', () => {
  test.each(games)('the rubric of %s passes the trial of its own screenshots', async (title) => {
    const { rules, screenshots } = rubricOf(
      folder,
      results.filter((label) => label.game === title),
    );
    await expect(tryScreens(game, rules, screenshots)).resolves.toBeUndefined();
  });

  test.each(SETTINGS)('all nine are read, each shown for half a second amid play: $name', readAllNine);

  test.each(SETTINGS.slice(2))('play, pauses and losses hold no win of any game: $name', async (setting) => {
    const others = labels.filter(({ outcome }) => outcome !== 'win');
    const parts: Part[] = [[DEMO, 32], ...others.map((label) => showing(label, 0.5))];
    const taped = await tapeWith([(path) => splice(path, parts, others[0] as Label, setting)]);
    // Without their losses, the rubrics have no rival text to set a near miss against.
    const graded = await grade(
      taped,
      rubricOf(
        folder,
        results.filter(({ outcome }) => outcome === 'win'),
      ),
    );
    console.log(
      `${setting.name}: ${graded.seen.length} false wins and ${graded.codes.length} sent to review, in the demo and ${others.length} screens`,
    );
    expect(graded).toMatchObject({ verdict: 'verified', seen: [] });
  });
});

describe("with conda-forge's newest ffmpeg", async () => {
  const before = process.env.FFMPEG_PATH ?? '';
  beforeAll(() => {
    process.env.FFMPEG_PATH = join(condaBin('ffmpeg'), 'ffmpeg');
  });
  afterAll(() => {
    process.env.FFMPEG_PATH = before;
  });

  test('it is the one in use', async () => {
    const version = await ffmpegVersion();
    console.log(`ffmpeg ${version}`);
    expect(Number.parseInt(version, 10)).toBeGreaterThanOrEqual(8);
  });

  test.each(SETTINGS.slice(-1))('all nine real screens are read: $name', readAllNine);

  await import('../tests/video/screens/grading.js');
  await import('../tests/video/forged-chunks.test.js');
  await import('../tests/video/recording.test.js');
  await import('../tests/video/sampling.test.js');

  test('a table that one ffmpeg measured holds for the other', async () => {
    const taped = await tape([[step(play, 1.3)]], { fps: 23.976, extension: 'mp4', options: FOREIGN });
    process.env.FFMPEG_PATH = before;
    expect((await grade(taped, await game([null]))).verdict).toBe('verified');
  });
});
