import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { capture, verify } from '../src/index.js';
import { filesOf } from '../src/store/files.js';
import { listFolder } from '../src/store/list-folder.js';
import { decodeExactly, wholeFrames } from '../src/video/decode.js';
import { indexFrames } from '../src/video/frame-index.js';
import { openPathCache } from '../src/video/path-cache.js';
import { tempDir } from '../tests/support/cli.js';
import { KEY } from '../tests/support/runs.js';
import { condaBin, faultFile } from './support.js';

afterEach(() => vi.unstubAllEnvs());

async function graded(folder, name) {
  const rubric = faultFile(folder, 'rubric.json');
  const out = join(tempDir(), 'run');
  await capture({ rubric, game: 'g', file: faultFile(folder, name), out, key: KEY });
  return (await verify(out, { rubric })).sheet.score;
}

test.each([
  ['two-video-tracks', 'twotracks.mkv'],
  ['containers-refused', 'x.avi'],
  ['containers-refused', 'x.flv'],
])('the win in %s/%s is paid', async (folder, name) => {
  expect(await graded(folder, name)).toBe(100);
});

test('an MP4 that was never finished is not sent to a command that cannot read it', async () => {
  const error = await graded('containers-refused', 'nomoov.mp4').catch((thrown) => thrown);
  expect(error.message).toContain('has no index');
  expect(error.hint).not.toContain('-c copy');
});

test("a container's crop leaves the same picture under the oldest ffmpeg and the newest", async () => {
  const file = 'container-crop.mkv';
  async function firstFrame() {
    const [index] = await indexFrames([{ path: faultFile(file), file, demuxer: 'matroska' }]);
    const chunk = { ...index, file, demuxer: 'matroska', startMs: 0, endMs: 7000 };
    const paths = openPathCache(filesOf(listFolder(dirname(faultFile(file)))));
    const frames = await decodeExactly(paths, [{ chunk, times: [0] }], wholeFrames(index.width, index.height));
    await paths.close();
    return frames.get(0).rgb;
  }
  const oldest = await firstFrame();
  vi.stubEnv('FFMPEG_PATH', join(condaBin('ffmpeg'), 'ffmpeg'));
  const newest = await firstFrame();
  expect(newest).toHaveLength(oldest.length);
  // The two round colours differently.
  expect(oldest.reduce((sum, level, at) => sum + Math.abs(level - newest[at]), 0) / oldest.length).toBeLessThan(2);
});
