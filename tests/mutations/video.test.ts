import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { formatJson } from '../../src/model/json.js';
import { capture } from '../../src/record/capture/capture.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { chunkName, measureChunk, movieDigest } from '../../src/video/chunks.js';
import { tempDir } from '../support/cli.js';
import { draw, encode, FOREIGN, HEADER, OWN, panel, play, step } from '../video/clips.js';
import { anyChange, anyEdit, anyIndex, changed, edited } from './edits.js';
import {
  asFile,
  asResealed,
  checkSameOrNone,
  checkUnderSeal,
  endingOf,
  freshPath,
  KEY,
  mutations,
  sampleOf,
  unlessRefused,
  verifier,
} from './support.js';

const WIN = panel('YOU WIN');
const rubric = join(tempDir(), 'rubric.json');
await draw(WIN).toFile(join(dirname(rubric), 'won.png'));
// The screen is matched as a picture, since starting OCR would be most of the cost of a case.
const screens = { won: { like: 'won.png', region: HEADER, result: 'win' } };
const ladder = ['one', 'two'].map((name) => ({ name, points: 50, screen: 'won', repeats: true }));
const games = { cup: { evidence: 'video', budgetSeconds: 60, screens, ladder } };
writeFileSync(
  rubric,
  formatJson({ format: 'tickproof-rubric/1', name: 'cup', version: '1', aggregate: 'mean', games }),
);
await freezeRubric(rubric);

const VP8 = ['-c:v', 'libvpx', '-deadline', 'realtime', '-g', '5'];
const FRAMES = 20;
const recordings = [];
for (const [extension, options] of Object.entries({ mkv: OWN, mp4: FOREIGN, ts: OWN, webm: VP8 })) {
  const file = join(tempDir(), `play.${extension}`);
  await encode(file, [step(play, 0.6), step(WIN, 1), step(play, 0.4)], { fps: 10, options });
  recordings.push({ extension, file, bytes: readFileSync(file) });
}

const imported = (file, out) => unlessRefused(capture({ rubric, game: 'cup', out, key: KEY, file }));
const run = join(tempDir(), 'run');
await imported(recordings[0].file, run);
const sample = await sampleOf(await verifier(), run, rubric);

/** Only a recording that plays with no error can be taken not to show the win. */
function checkLoss(sheet, file) {
  if (sheet?.score == null) return endingOf(sheet);
  expect(sheet.score).toBeLessThanOrEqual(sample.sheet.score);
  if (sheet.score === sample.sheet.score) return 'scored';
  const { stderr } = spawnSync('ffmpeg', ['-v', 'error', '-i', file, '-f', 'null', '-'], { encoding: 'utf8' });
  expect(stderr, `it scores ${sheet.score}, and ffmpeg says ${stderr.slice(0, 200)}`).toBe('');
  return 'shows no win';
}

mutations(
  'no change to a sealed recording keeps its score',
  { usual: 10, share: 100, reaches: ['file-changed'] },
  [anyChange],
  (change) => checkUnderSeal(sample, change),
);

mutations(
  "a recording's table that is changed and sealed again has the same score or none",
  { usual: 8, share: 100, reaches: ['malformed'] },
  [anyChange],
  async (change) => {
    const inTree = { ...change, how: 'edit', edit: { ...change.edit, kind: 'tree' } };
    const { members, name } = changed(sample.files, inTree, (each) => each === 'cup/episode.json');
    return checkSameOrNone(await sample.judge(asResealed(members, name)), sample.sheet, name);
  },
);

mutations(
  'a damaged chunk that is sealed as it is never gains points, nor loses them in silence',
  { usual: 6, share: 100, reaches: ['scored'] },
  [anyIndex, anyEdit],
  async (index, edit) => {
    const { extension, bytes, file: whole } = recordings[index % recordings.length];
    const [name, data] = [chunkName(0, extension), edited(bytes, edit)];
    const file = asFile(data, `chunk.${extension}`);
    // The table is made true of the damaged bytes where it can be, so that they reach the decoder.
    const { chunk, ...size } = await measureChunk(file, name, 0).catch(() => measureChunk(whole, name, 0));
    const chunks = [{ ...chunk, digest: digestOf(data) }];
    const record = JSON.parse(sample.files.find((each) => each.name === 'cup/episode.json').data);
    Object.assign(record.video, size, { chunks, movie: movieDigest(chunks) });
    const members = [
      ...sample.files.filter((each) => !each.name.startsWith('cup/video/')),
      { name: 'cup/episode.json', data: formatJson(record) },
      { name: `cup/${name}`, data },
    ];
    const sheet = await sample.judge(asResealed(members, name));
    // A table with fewer frames says itself that the rest is not there.
    return chunk.frames < FRAMES && sheet?.score === 0 ? 'shorter' : checkLoss(sheet, file);
  },
);

mutations(
  'a damaged recording that is imported never gains points, nor loses them in silence',
  { usual: 4, share: 100, reaches: ['refused'] },
  [anyIndex, anyEdit],
  async (index, edit) => {
    const { extension, bytes } = recordings[index % recordings.length];
    const [file, out] = [asFile(edited(bytes, edit), `play.${extension}`), freshPath('run')];
    return checkLoss((await imported(file, out)) && (await sample.judge(out)), file);
  },
);
