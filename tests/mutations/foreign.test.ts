import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync, inflateSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { deriveRubric } from '../../src/derive/derive-rubric.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { chain, ledgerOf, playEpisode, playRun, writeRun } from '../ggbench/evidence.js';
import { writeParts, writeSubmission } from '../ggbench/packaging.js';
import { engines, walk } from '../gymnasium/support.js';
import { minigamesRun, python, writeRecording } from '../minigames/support.js';
import { tempDir } from '../support/cli.js';
import { editJson, editText } from '../support/runs.js';
import { membersOf, unzipped, zipBytes, zipOf } from '../support/zips.js';
import { anyChange, anyEdit, anyIndex, changed, edited } from './edits.js';
import {
  asFile,
  asFolder,
  checkSameOrNone,
  checkUnderSeal,
  freshPath,
  KEY,
  mutations,
  sampleOf,
  unlessRefused,
  verifier,
} from './support.js';

const judge = await verifier({ python, engines });

/** A sample under a rubric of just the games that it has. */
async function derivedSample(run, rules = {}) {
  const rubric = join(tempDir(), 'rubric.json');
  await deriveRubric(run, rubric, { python, engines });
  editJson(rubric, (draft) => {
    draft.name = 'mutants';
    for (const game of Object.values(draft.games)) Object.assign(game, rules);
  });
  await freezeRubric(rubric);
  return sampleOf(judge, run, rubric);
}

const episodes = ['coin-run', 'dodge-lanes'].map((game) => playEpisode({ game, horizon: 8 }));
const samples = {
  Minigames: await derivedSample(minigamesRun({ pace: 'clock:60' })),
  GeneralGameBench: await derivedSample(writeRun(join(tempDir(), 'run'), episodes)),
  Gymnasium: await derivedSample(walk()),
};

for (const [format, sample] of Object.entries(samples)) {
  describe(format, () => {
    mutations(
      `a changed ${format} run has the same score or none`,
      { usual: 100, share: 500, reaches: ['malformed', 'inconsistent'] },
      [anyChange],
      async (change) => {
        const { members, name } = changed(sample.files, change);
        return checkSameOrNone(await sample.judge(asFolder(members)), sample.sheet, name);
      },
    );

    mutations(
      `a ${format} run that is changed and then signed has the same score or none`,
      { usual: 25, share: 200, reaches: ['malformed'] },
      [anyChange],
      async (change) => {
        const { members, name } = changed(sample.files, change);
        const zip = freshPath('signed.zip');
        const signed = await unlessRefused(signRun(asFolder(members), zip, { key: KEY }));
        return checkSameOrNone(signed && (await sample.judge(zip)), sample.sheet, name);
      },
    );

    mutations(
      `no change to a ${format} bundle keeps its score`,
      { usual: 25, share: 150, reaches: ['file-changed'] },
      [anyChange],
      (change) => checkUnderSeal(sample, change),
    );
  });
}

describe('GeneralGameBench', () => {
  const sample = samples.GeneralGameBench;
  const [episode] = episodes;
  const withFiles = (files) =>
    sample.files.map(({ name, data }) => ({ name, data: files[name.replace('coin-run-1000/', '')] ?? data }));

  mutations(
    'a ledger that is changed and chained again has the same score or none',
    { usual: 100, share: 600, reaches: ['malformed', 'inconsistent'] },
    [anyIndex, anyEdit],
    async (index, edit) => {
      const lines = ledgerOf(episode).trim().split('\n');
      const payloads = lines.map((line) => JSON.stringify(JSON.parse(line).payload));
      const n = [0, payloads.length - 1, (index >> 2) % payloads.length][index % 3];
      payloads[n] = JSON.stringify(JSON.parse(edited(Buffer.from(payloads[n]), { ...edit, kind: 'tree' }).toString()));
      const files = withFiles({ 'events.jsonl': chain(payloads), 'result.json': payloads.at(-1) });
      return checkSameOrNone(await sample.judge(asFolder(files)), sample.sheet, payloads[n]);
    },
  );

  /** Damages a PNG's header or its rows, and makes its lengths and checksums true again. */
  function repacked(png, part, edit) {
    const pieces = [png.subarray(0, 8)];
    for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
      const type = png.subarray(at + 4, at + 8);
      let data = png.subarray(at + 8, at + 8 + png.readUInt32BE(at));
      if (`${type}` === part)
        data = part === 'IDAT' ? deflateSync(edited(inflateSync(data), edit)) : edited(data, edit);
      const piece = Buffer.concat([Buffer.alloc(4), type, data, Buffer.alloc(4)]);
      piece.writeUInt32BE(data.length);
      piece.writeUInt32BE(crc32(piece.subarray(4, -4)), piece.length - 4);
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }

  mutations(
    'a damaged frame that the ledger vouches for has the same score or none',
    { usual: 50, share: 300, reaches: ['malformed', 'frame-differs'] },
    [anyIndex, anyEdit],
    async (index, edit) => {
      const step = (index >> 2) % episode.frames.length;
      const part = ['IHDR', 'IDAT', undefined][index % 3];
      const png = part ? repacked(episode.frames[step], part, edit) : edited(episode.frames[step], edit);
      const run = writeRun(
        freshPath('mutant'),
        episodes.with(0, { ...episode, frames: episode.frames.with(step, png) }),
      );
      return checkSameOrNone(await sample.judge(run), sample.sheet, `frame ${step}`);
    },
  );

  let submission: Awaited<ReturnType<typeof makeSubmission>> | undefined;
  async function makeSubmission() {
    const files = membersOf(writeSubmission(join(tempDir(), 'submission'), playRun()));
    const zip = zipOf(files);
    const paths = await writeParts(zip, tempDir(), 2);
    const sheet = await judge(zip, undefined);
    expect(sheet.score).toBeGreaterThan(0);
    return { files, sheet, first: await unzipped(paths[0]), second: readFileSync(paths[1]) };
  }

  mutations(
    'a submission whose summary or upload parts are changed has the same score or none',
    { usual: 10, share: 150, reaches: ['refused'] },
    [anyIndex, anyChange],
    async (index, change) => {
      submission ??= await makeSubmission();
      const { files, sheet, first, second } = submission;
      const inParts = () =>
        asFolder([
          { name: 'submission-part-001.zip', data: zipBytes(changed(first, change).members) },
          { name: 'submission-part-002.zip', data: second },
        ]);
      const whole = () => asFile(zipBytes(changed(files, change, (name) => name === 'submission.json').members));
      return checkSameOrNone(await judge(index % 2 ? inParts() : whole(), undefined), sheet, 'submission');
    },
  );
});

describe('Minigames', async () => {
  const run = minigamesRun({ flags: ['--record'], config: { record: true } });
  // The stand-in's win takes 600 ticks, and decoding those would be most of the cost of a case.
  editText(join(run, 'maze/inputs.txt'), (text) => text.replace('600', '6').replace('602', '8'));
  editText(join(run, 'maze/result.json'), (text) => text.replace('602', '8'));
  writeRecording(join(run, 'maze/recording.mp4'), 9);
  writeRecording(join(run, 'hex/recording.mp4'), 33);
  const sample = await derivedSample(run, { options: { compareRecording: true } });

  mutations(
    'a damaged recording of a replayed game has the same score or none',
    { usual: 6, share: 100, reaches: ['video-damaged'] },
    [anyChange],
    async (change) => {
      const { members, name } = changed(sample.files, { ...change, how: 'edit' }, (each) => each.endsWith('.mp4'));
      return checkSameOrNone(await sample.judge(asFolder(members)), sample.sheet, name);
    },
  );
});
