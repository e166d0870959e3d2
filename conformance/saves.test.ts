import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, freezeRubric, verify } from '../src/index.js';
import { tempDir } from '../tests/support/cli.js';
import { KEY, readJson } from '../tests/support/runs.js';
import { faultFile } from './support.js';

const WON = { verdict: 'verified', score: 1 };
const UNREADABLE = { verdict: 'unscored', problems: [{ code: 'save-unreadable' }] };

test.each([
  ['other-text-as-ini', 'yaml', 'yaml-ini', {}, UNREADABLE],
  ['other-text-as-ini', 'yaml', 'yaml-ini', { format: 'yaml' }, WON],
  ['other-text-as-ini', 'toml', 'toml-ini', {}, WON],
  ['other-text-as-ini', 'toml', 'toml-ini', { format: 'toml' }, WON],
  ['godot-cheat-missed', 'save', 'godotcheat-ini', {}, { verdict: 'needs-review' }],
  ['godot-cheat-missed', 'save', 'godotcheat-ini', { format: 'godot' }, { verdict: 'needs-review' }],
  ['ini-decimal-comma', 'save', 'comma-ini', {}, WON],
  ['ini-repeated-key', 'save', 'unreal-ini', {}, WON],
  ['text-save-encodings', 'u16', 'u16-ini', {}, UNREADABLE],
  ['text-save-encodings', 'u16', 'u16-ini', { encoding: 'utf-16le' }, WON],
  ['text-save-encodings', 'cp1252', 'cp1252-ini', { encoding: 'windows-1252' }, WON],
  ['text-save-encodings', 'gmnul', 'gmnul-json', {}, WON],
])('%s/%s under %s with %j gets its truth', async (folder, save, rubricName, reading, truth) => {
  const draft = readJson(faultFile(folder, `${rubricName}.json`));
  Object.assign(draft.games.g.files.s, reading);
  const rubric = await freezeRubric(draft);
  const out = join(tempDir(), 'run');
  await capture({ rubric, game: 'g', saves: faultFile(folder, save), out, key: KEY });
  expect((await verify(out, { rubric })).sheet.episodes).toMatchObject([truth]);
});
