import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { capture } from '../../src/index.js';
import { cleared, QUEST, rubricWith, writeSave } from '../saves/support.js';
import { tempDir } from '../support/cli.js';
import { readJson, recordRun, smallRubric } from '../support/runs.js';
import { unzipped } from '../support/zips.js';
import { anyChange, anyEdit, anyIndex, changed, edited } from './edits.js';
import { asFile, asResealed, checkUnderSeal, endingOf, KEY, mutations, sampleOf, verifier } from './support.js';

const judge = await verifier();

async function replays() {
  const rubric = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 80 });
  return sampleOf(judge, await recordRun({ rubric }), rubric);
}

async function steps() {
  const { games } = readJson(new URL('../../rubrics/starter-v1.json', import.meta.url));
  const rubric = await rubricWith({
    'coin-run': { ...games['coin-run'], limitTicks: 12, seeds: ['1000', '1001', '1002'] },
  });
  return sampleOf(judge, await recordRun({ rubric, pace: 'ticks:1' }), rubric);
}

async function save() {
  const rubric = await rubricWith({ quest: QUEST });
  const [out, requests] = [join(tempDir(), 'run'), join(tempDir(), 'requests.jsonl')];
  writeFileSync(requests, '{"model":"m","usage":{"input_tokens":5,"output_tokens":2}}\n');
  await capture({ rubric, game: 'quest', out, key: KEY, saves: writeSave(cleared(1, 2)), requests });
  return sampleOf(judge, out, rubric);
}

const samples = [await replays(), await steps(), await save()];
const anySample = anyIndex.map((n) => n % samples.length);

mutations(
  'a bundle with its bytes damaged has no score, unless it still unpacks to the same files',
  { usual: 150, share: 600, reaches: ['refused', 'scored'] },
  [anySample, anyEdit],
  async (which, edit) => {
    const sample = samples[which];
    const zip = asFile(edited(sample.bytes, edit));
    const sheet = await sample.judge(zip);
    if (sheet?.score == null) return endingOf(sheet);
    expect(sheet).toEqual(sample.sheet);
    expect(await unzipped(zip)).toEqual(sample.sealed);
    return 'scored';
  },
);

mutations(
  'no change to the files of a sealed bundle keeps its score',
  { usual: 150, share: 600, reaches: ['file-changed', 'file-unlisted'] },
  [anySample, anyChange],
  (which, change) => checkUnderSeal(samples[which], change),
);

mutations(
  'a replayed run that is changed and sealed again never scores more',
  { usual: 150, share: 900, reaches: ['malformed', 'scored'] },
  [anySample, anyChange],
  async (which, change) => {
    const sample = samples[which];
    const { members, name } = changed(sample.files, { ...change, how: 'edit' }, (each) => !each.endsWith('seal.json'));
    const sheet = await sample.judge(asResealed(members, name));
    // Whoever holds the key can edit a save, so there the property is only that nothing crashes.
    if (sheet?.score != null && !name.startsWith('quest/')) expect(sheet.score).toBeLessThanOrEqual(sample.sheet.score);
    return endingOf(sheet);
  },
);
