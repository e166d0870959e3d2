import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tickproof } from '../support/cli.js';
import { copyOf, editJson, readJson, reseal } from '../support/runs.js';
import { newPath, played, sheetOf, shortRubric } from './support.js';

const rubric = await shortRubric({ games: { lamps: {}, rally: {} }, limitTicks: 12 });
const { out, sheet } = await played({ agent: () => [], pace: 'ticks:6', rubric, video: true });

test('--video adds a recording that is checked against the replay', () => {
  for (const { verdict, checks } of sheet.episodes)
    expect([verdict, ...checks.slice(-2)]).toEqual(['verified', 'chunks', 'video']);
});

test("another episode's recording is rejected, though it is sealed again", async () => {
  const run = copyOf(out);
  cpSync(join(run, 'rally-0/video'), join(run, 'lamps-0/video'), { recursive: true });
  const { video } = readJson(join(run, 'rally-0/episode.json'));
  editJson(join(run, 'lamps-0/episode.json'), (record) => Object.assign(record, { video }));
  const { episodes } = await sheetOf(reseal(run), rubric);
  expect(episodes[0]).toMatchObject({ verdict: 'rejected', problems: [{ code: 'video-differs', tick: 0 }] });
});

test('an episode that ends on its first frame has a recording too', async () => {
  const { episode } = await played({ agent: () => 7, pace: 'ticks:6', rubric, games: ['lamps'], video: true });
  expect(episode).toMatchObject({ verdict: 'verified', ticks: 0, checks: expect.arrayContaining(['video']) });
});

test('without ffmpeg, --video is refused before anything is played', async () => {
  const run = newPath();
  const args = ['record', '--agent', 'builtin:idle', '--ticks', '6', '--video', '--out', run];
  const { code, stderr } = await tickproof(args, { env: { FFMPEG_PATH: newPath('ffmpeg') } });
  expect([code, stderr, existsSync(run)]).toEqual([2, expect.stringContaining('ffmpeg'), false]);
});
