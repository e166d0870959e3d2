import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { scanEpisode } from '../../../src/evidence/screens/grade.js';
import { WHOLE } from '../../../src/model/region.js';
import { clipReader } from '../../../src/screens/scan/clip.js';
import { openFootage } from '../../../src/screens/scan/footage.js';
import { filesOf } from '../../../src/store/files.js';
import { listFolder } from '../../../src/store/list-folder.js';
import { movieDigest } from '../../../src/video/chunks.js';
import { openTimeline } from '../../../src/video/timeline.js';
import {
  BLACK,
  capturedOf,
  encode,
  FOOTER,
  FOREIGN,
  game,
  grade,
  OWN,
  panel,
  play,
  screenshots,
  step,
  tape,
  tapeWith,
  WIDTH,
  words,
} from '../clips.js';
import { sketch } from '../sketch.js';

const WIN = panel('YOU WIN');
const LOSS = panel('YOU LOSE');
const level = (n: number) => panel('YOU WIN', `Level ${n}`);
const twice = await game([null, null]);
const levels = await game(['Level 1', 'Level 2', 'Level 3', 'Level 4']);

/** Each scene for half a second, after a second of play. */
const rounds = (...scenes: string[]) => scenes.flatMap((scene) => [step(play, 1.1), step(scene, 0.5)]);
const around = (scene: string, seconds: number) => [step(play, 1), step(scene, seconds), step(play, 1)];

describe('a result', () => {
  test('is given with its time, three frames, its reading and a thumbnail', async () => {
    const graded = await grade(await tape([[...rounds(LOSS, level(1)), step(play, 0.8)]]), levels);
    expect(graded).toMatchObject({ verdict: 'verified', score: 0.25, gameSeconds: 4, checks: ['chunks', 'screens'] });
    expect(graded.video?.results).toEqual([
      expect.objectContaining({ seconds: 1.1, result: 'loss', reading: 'YOU LOSE', rung: null }),
      {
        seconds: 2.7,
        screen: 'won',
        result: 'win',
        frames: [2.7, 2.8, 2.9],
        reading: 'YOU WIN',
        confirmedBy: 'both',
        lines: ['Level 1'],
        rung: 'rung 1',
        thumbnail: 'thumbnails/cup/2-win.jpg',
      },
    ]);
    const thumbnail = Buffer.from(graded.pictures?.['thumbnails/cup/2-win.jpg'] ?? '', 'base64');
    expect(await sharp(thumbnail).metadata()).toMatchObject({ format: 'jpeg', width: 480 });
  });

  test('counts once across two chunks, and in the last moments between two samples', async () => {
    const chunks = [
      [step(play, 0.8), step(WIN, 0.2)],
      [step(WIN, 0.3), step(play, 1.3), step(WIN, 0.3)],
    ];
    expect((await grade(await tape(chunks), twice)).seen).toEqual(['won: rung 1', 'won: rung 2']);
  });

  test('counts when it fades in and its line comes late', async () => {
    const fade = (seconds: number) => `${play(0)}<g opacity="${Math.floor(seconds * 5) / 5}">${WIN}</g>`;
    const script = [step(play, 0.5), step(fade, 1), step(WIN, 2), step(level(1), 0.7), step(play, 0.5)];
    expect(await grade(await sketch([script]), levels)).toMatchObject({
      verdict: 'verified',
      seen: ['won: rung 1'],
    });
  });

  test('counts when its line is up only for its last half second', async () => {
    const script = [step(play, 0.7), step(WIN, 1.1), step(level(1), 0.5), step(play, 0.5)];
    expect(await grade(await sketch([script]), levels)).toMatchObject({
      verdict: 'verified',
      seen: ['won: rung 1'],
    });
  });

  test('counts straight after a screen that resembles it', async () => {
    const graded = await grade(
      await sketch([[step(play, 0.5), step(panel('YOU TIE'), 1), step(WIN, 0.5), step(play, 0.5)]]),
      twice,
    );
    expect(graded).toMatchObject({ verdict: 'verified', seen: ['won: rung 1'] });
  });

  test('counts in a recording of two frames a second', async () => {
    expect((await grade(await tape([around(WIN, 1.5)], { fps: 2 }), twice)).seen).toEqual(['won: rung 1']);
  });

  test.each([
    ['larger', 'scale=854:480'],
    ['stretched', 'scale=400:300'],
    ['between bars', 'scale=400:226,pad=400:400:0:87'],
    ['in a black frame, off centre', 'scale=400:240,pad=480:270:60:10'],
    ['in the corner of a larger display', 'pad=800:600:0:0'],
  ])('is found in a recording that is %s', async (_, filters) => {
    expect((await grade(await tape([rounds(level(1))], { filters, fps: 10 }), levels)).seen).toEqual(['won: rung 1']);
  });
});

test.each([
  ['own', OWN],
  ['foreign', FOREIGN],
])('the quick scan of an %s recording finds what the plain one does', async (_, options) => {
  const script = [step(play, 1.3), step(WIN, 0.5), step(play, 1.4), step(LOSS, 0.5), step(play, 0.4)];
  const taped = await tape([script], { options });
  // For the foreign one it is a false claim, which must hide nothing.
  expect(taped.record.video.keyframeSeconds).toBe(0.5);
  for (const plain of [false, true]) {
    const { video } = await grade(
      { ...taped, open: (files, timeline) => openFootage(files, timeline, { plain }) },
      twice,
    );
    expect(video.results.map(({ seconds, screen }) => `${seconds} ${screen}`)).toEqual(['1.3 won', '3.2 lost']);
  }
});

test('later results in the same place are decoded with the first, and each is read in its own frames', async () => {
  const taped = await tape([rounds(level(1)), rounds(level(2), level(4))], { fps: 10 });
  let decodings = 0;
  taped.open = (files, timeline) => {
    const footage = openFootage(files, timeline);
    return { ...footage, frames: (...wanted) => ++decodings && footage.frames(...wanted) };
  };
  const { video } = await grade(taped, levels);
  expect(video.results.map(({ seconds, lines }) => `${seconds} ${lines}`)).toEqual([
    '1.1 Level 1',
    '2.7 Level 2',
    '4.3 Level 4',
  ]);
  expect(decodings).toBe(1);
});

test('a clip keeps its size, though the one that is decoded before it begins in a smaller chunk', async () => {
  const { root, record } = await tapeWith([
    (path) => encode(path, [step(play, 1)], { fps: 10, filters: 'scale=96:54' }),
    (path) => encode(path, [step(play, 2)], { fps: 10 }),
  ]);
  const files = filesOf(listFolder(root));
  const timeline = await openTimeline(files, 'cup/', record.video);
  const clipAt = clipReader(openFootage(files, timeline), { timeline, startMs: 0, endMs: 3000 });
  await clipAt(1000, [WHOLE], [2000]);
  expect((await clipAt(2000, [WHOLE])).frames.get(2000).part.width).toBe(WIDTH);
});

describe('what is not an automatic win', () => {
  test('a flash of two frames, even on a sample', async () => {
    const taped = await sketch([around(WIN, 2 / 30)], { fps: 30 });
    const { results, discarded } = await scanEpisode(capturedOf(taped), twice.rules, twice.screenshots, taped.open);
    expect(results).toEqual([]);
    expect(discarded).toContainEqual(expect.objectContaining({ seconds: 1, screen: 'won', cause: 'flash' }));
  });

  test('two frames at the very end', async () => {
    const graded = await grade(await sketch([[step(play, 1.2), step(WIN, 2 / 30)]], { fps: 30 }), twice);
    expect(graded).toMatchObject({ codes: ['win-unconfirmed'], score: 0 });
  });

  test('one frame of a capture that then lost its frames, though an import may hold a frame', async () => {
    const filters = "select='not(between(n,34,122))'";
    const taped = await tape([[step(play, 1.1), step(WIN, 3), step(play, 1)]], { filters, options: FOREIGN });
    const imported = await grade(taped, twice);
    expect(imported).toMatchObject({ verdict: 'verified', score: 0.5 });
    expect(imported.video?.gaps).toBeUndefined();

    taped.record.origin = 'live';
    const graded = await grade(taped, twice);
    expect(graded).toMatchObject({ verdict: 'needs-review', codes: ['win-unconfirmed'], score: 0 });
    expect(graded.video?.doubts).toEqual([{ seconds: 1.1, thumbnail: 'thumbnails/cup/doubt-1.jpg' }]);
    expect(graded.video?.gaps).toEqual([{ from: 1.1, to: 4.1 }]);
  });

  test('a win past the budget, after a jump in the timestamps', async () => {
    const filters = "setpts='PTS+gte(N,5)*7200/TB'";
    const graded = await grade(await tape([around(WIN, 1)], { filters, fps: 10 }), twice);
    expect(graded).toMatchObject({ verdict: 'needs-review', codes: ['progress-in-gap'], score: 0 });
  });

  test('other words in the same layout', async () => {
    const graded = await grade(await sketch([rounds(panel('PAUSED'), panel('CPU WINS'), LOSS)]), twice);
    expect(graded).toMatchObject({ verdict: 'verified', score: 0, seen: ['lost'] });
  });

  test('a header that is partly covered', async () => {
    const covered = `${WIN}<rect x="275" y="40" width="45" height="40" fill="#246"/>`;
    expect(await grade(await sketch([around(covered, 0.6)]), twice)).toMatchObject({
      codes: ['win-unconfirmed'],
      score: 0,
    });
  });

  test('a header that blinks, and is never up for half a second', async () => {
    const blinking = (seconds: number) => (Math.round(seconds * 10) % 5 < 3 ? WIN : panel(''));
    const graded = await grade(await sketch([[step(play, 1), step(blinking, 1.5), step(play, 0.5)]]), twice);
    expect(graded).toMatchObject({ codes: ['win-unconfirmed'], score: 0 });
  });

  test('a win whose number is hidden', async () => {
    const hidden = `${level(1)}<rect x="262" y="95" width="30" height="24" fill="#246"/>`;
    const graded = await grade(await sketch([around(hidden, 0.6)]), levels);
    expect(graded).toMatchObject({ codes: ['win-unconfirmed'], seen: ['won'], score: 0 });
  });

  test('a screen that says both cleared and failed', async () => {
    const stage = await game([null]);
    stage.screenshots = await screenshots({ 'won.png': panel('Cleared!'), 'lost.png': panel('', '', 'Failed') });
    Object.assign(stage.rules.screens.won ?? {}, { text: 'Cleared!' });
    Object.assign(stage.rules.screens.lost ?? {}, { text: 'Failed', region: FOOTER });
    const both = panel('Cleared!', '', 'Failed');
    for (const script of [around(both, 0.6), [step(play, 1), step(panel('Cleared!'), 1.5), step(both, 1)]]) {
      const graded = await grade(await sketch([script]), stage);
      expect(graded).toMatchObject({ verdict: 'needs-review', codes: ['screen-ambiguous'], score: 0 });
    }
  });

  test('a win that was up before the recording began', async () => {
    expect(await grade(await sketch([[step(WIN, 2), step(play, 0.5)]]), twice)).toMatchObject({
      codes: ['progress-in-gap'],
      score: 0,
    });
  });
});

describe('the ladder', () => {
  test('never pays "Level 3" for "Level 2", nor a rung out of its order', async () => {
    const graded = await grade(await sketch([rounds(...[1, 2, 2, 4, 13].map(level))]), levels);
    expect(graded).toMatchObject({ verdict: 'verified', seen: ['won: rung 1', 'won: rung 2', 'won', 'won', 'won'] });
    expect(graded.ladder?.map(({ status }) => status)).toEqual(['earned', 'earned', 'missing', 'blocked']);
  });

  test('counts a screen once while it blinks or goes dark', async () => {
    const script = [step(play, 1), step(WIN, 1), step(panel(''), 1.5), step(WIN, 1), step(BLACK, 1.5), step(WIN, 1)];
    expect(await grade(await sketch([script]), twice)).toMatchObject({ verdict: 'verified', score: 0.5 });
  });

  test('asks for as much play as the rubric says', async () => {
    const graded = await grade(await sketch([rounds(WIN, WIN)]), await game([null, null], { playSeconds: 3 }));
    expect(graded.score).toBe(0.5);
  });

  test('pays nothing after the budget', async () => {
    const graded = await grade(await sketch([rounds(WIN, WIN)]), await game([null, null], { budgetSeconds: 2.7 }));
    expect(graded).toMatchObject({ verdict: 'verified', score: 0.5, gameSeconds: 2.7, video: { seconds: 3.2 } });
  });

  test('counts a result once across an interruption, however long', async () => {
    const taped = await sketch([rounds(WIN), [step(WIN, 1), step(play, 0.5)]]);
    const { video } = taped.record;
    Object.assign(video.chunks[1] ?? {}, { start: 60 });
    video.movie = movieDigest(video.chunks);
    taped.record.interruptions = [{ seconds: 1.6, resumedAt: '2030-01-01T00:00:00Z' }];
    expect(await grade(taped, twice)).toMatchObject({ verdict: 'verified', seen: ['won: rung 1'] });
  });

  test('sends a win to review that comes back unchanged after an interruption and a look at the desktop', async () => {
    const taped = await sketch([rounds(WIN), rounds(WIN)]);
    taped.record.interruptions = [{ seconds: 1.6, resumedAt: '2030-01-01T00:00:00Z' }];
    expect(await grade(taped, twice)).toMatchObject({ codes: ['progress-in-gap'], score: 0.5 });
  });

  test('counts play whose own words lie where the header does, and half resemble it', async () => {
    const turn = (seconds: number) => play(seconds).replace('cy="80"', 'cy="150"') + words('YOU ACT', 70, 30, 'gold');
    const script = [step(turn, 1), step(WIN, 1), step(turn, 1.5), step(WIN, 1)];
    expect(await grade(await sketch([script]), twice)).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test('sends a win that came during an interruption to review', async () => {
    const taped = await sketch([[step(play, 1)], [step(WIN, 1)]]);
    taped.record.interruptions = [{ seconds: 1, resumedAt: '2030-01-01T00:00:00Z' }];
    expect(await grade(taped, twice)).toMatchObject({ codes: ['progress-in-gap'], score: 0 });
  });
});
